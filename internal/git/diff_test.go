package git

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"marchas/internal/sys/testenv"
)

func TestDiffAndBlobs(t *testing.T) {
	testenv.Home(t)
	dir := testenv.Repo(t)
	commit := func(files map[string]string) {
		for name, content := range files {
			testenv.Write(t, filepath.Join(dir, name), content)
		}
		testenv.Git(t, dir, "add", "--all")
		testenv.Git(t, dir, "commit", "-qm", "Change")
	}
	commit(map[string]string{"gone": "1\n2\n"})
	testenv.Git(t, dir, "mv", "README.md", "moved\there")
	testenv.Git(t, dir, "rm", "-q", "gone")
	if err := os.Symlink("nowhere", filepath.Join(dir, "link")); err != nil {
		t.Fatal(err)
	}
	commit(map[string]string{":new\nline": "a\nb\nc\n", "binary": "\x00", "empty": ""})

	client := Client{Dir: dir}
	files, err := client.Diff(t.Context(), "HEAD^", "HEAD")
	if err != nil {
		t.Fatal(err)
	}
	blobs, err := client.Blobs(t.Context(), "HEAD:no such file", "HEAD:link", files[0].NewBlob, "HEAD:empty", "HEAD^{tree}", files[3].OldBlob)
	if want := (map[string][]byte{files[0].NewBlob: []byte("a\nb\nc\n"), "HEAD:empty": {}, files[3].OldBlob: []byte("1\n2\n")}); err != nil || !reflect.DeepEqual(blobs, want) {
		t.Errorf("Blobs = %q, %v", blobs, err)
	}
	if files[4].NewBlob != "" || files[3].NewBlob != "" {
		t.Errorf("a link or a deleted file has a blob: %+v", files)
	}
	for i := range files {
		files[i].OldBlob, files[i].NewBlob = "", ""
	}
	want := []FileDiff{
		{Status: 'A', Path: ":new\nline", Insertions: 3}, {Status: 'A', Path: "binary"}, {Status: 'A', Path: "empty"},
		{Status: 'D', Path: "gone", Deletions: 2}, {Status: 'A', Path: "link", Insertions: 1}, {Status: 'R', Path: "moved\there", OldPath: "README.md"},
	}
	if !reflect.DeepEqual(files, want) {
		t.Errorf("Diff = %+v", files)
	}
}

// Any name comes back whole, and no output at all makes a parser panic.
func FuzzDiffAndPushOutput(f *testing.F) {
	for _, seed := range []string{"a b", ":1\t2\t", "x blob 1\ny\n", ":100644 100644 a b R1\x00", "!\ta:b\t[rejected]", "dangling 9\n"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, s string) {
		_, _ = parseDiff(s)
		_, _ = parseBlobs(s, []string{"a", "b"})
		if summary := pushRefusal(s, "b"); !strings.Contains(s, summary) {
			t.Errorf("pushRefusal invented %q", summary)
		}
		name := strings.ReplaceAll(s, "\x00", "")
		files, err := parseDiff(strings.NewReplacer("|", "\x00", "N", name).Replace(":100644 100644 a b R90|N|N2|:000000 100644 0 c A|N|1\t2\t|N|N2|3\t4\tN|"))
		want := []FileDiff{{'R', name + "2", name, "a", "b", 1, 2}, {'A', name, "", "", "c", 3, 4}}
		if err != nil || !reflect.DeepEqual(files, want) {
			t.Errorf("parseDiff = %+v, %v", files, err)
		}
	})
}
