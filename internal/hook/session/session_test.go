package session

import (
	"path/filepath"
	"strings"
	"testing"

	"marchas/internal/host/tool"
	"marchas/internal/sys/store"
	"marchas/internal/sys/testenv"
)

// opensWhole checks that nothing of a stored sample is lost by reading it and saving it again.
func opensWhole[T any](t *testing.T, name string) T {
	t.Helper()
	sample := filepath.Join("testdata", name)
	record, err := store.File[T]{Path: sample, Version: formatVersion}.Load()
	again := store.File[T]{Path: filepath.Join(t.TempDir(), name), Version: formatVersion}
	if err != nil || again.Save(record) != nil {
		t.Fatalf("%s: %v", name, err)
	}
	if got := testenv.Read(t, again.Path); got != testenv.Read(t, sample) {
		t.Errorf("%s came back as %s", name, got)
	}
	return record
}

func TestStoredSamplesOpenWhole(t *testing.T) {
	record := opensWhole[Record](t, "record-v1.json")
	if record.Name() != "lazy" || !record.Restricted() || record.Active.Limits[0].Rules[0].Decision != tool.Ask {
		t.Errorf("got %+v", record)
	}
	opensWhole[AgentPrompt](t, "brief-v1.json")
	opensWhole[Ended](t, "ended-v1.json")
}

func TestTranscriptMarksLeaveOutWhatTheModelReadOrWrote(t *testing.T) {
	path := filepath.Join(t.TempDir(), "transcript")
	want := Told{Gear: "[marchas:gear:new:2]", Agent: "[marchas:agent:old:3]"}
	testenv.Write(t, path, strings.Join([]string{
		"[marchas:gear:old:1]" + want.Agent + "[marchas:gear:../x:4]", want.Gear,
		`{"type":"tool_result","content":"[marchas:gear:read:5]"}`,
		`{"role":"assistant","content":"[marchas:agent:said:6]"}`,
		`{"type":"tool_result","content":"` + strings.Repeat(" ", 5<<20) + `[marchas:gear:long:7]"}`,
	}, "\n"))
	if marks, err := TranscriptTags(path); err != nil || ToldBy(marks) != want || len(marks) != 3 {
		t.Fatalf("got %v, %v", marks, err)
	}
}
