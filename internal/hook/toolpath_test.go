package hook

import "testing"

func TestGuardsJudgeTheFileThatTheHostWouldOpen(t *testing.T) {
	s := newSitting(t)
	s.with["host"] = "pi"
	s.userAgent("careful", "disallowedTools: Read(.env), Read(my keys/**)")
	s.typed("agent careful")
	folder := "file://" + s.cwd
	for path, want := range map[string]string{
		".env": "deny", "@.env": "deny", "my\u00a0keys/a": "deny",
		folder + "/%2Eenv": "deny", "@" + folder + "/.env#top": "deny", folder + "/my%20keys/a": "deny",
		"file://localhost" + s.cwd + `/my keys\a?b`: "deny",
		folder + "/README.md":                       "",
	} {
		if got, _ := s.ruling("read", fields{"path": path}, nil); got != want {
			t.Errorf("pi reads %s: got %q, want %q", path, got, want)
		}
	}

	// To Claude Code that is a relative path, which leads out of docs.
	s = s.as("other")
	s.with = fields{}
	s.userAgent("docs", "acceptanceRole: read-only\ntools: Read, Write(docs/**)")
	s.typed("agent docs")
	for path, want := range map[string]string{s.cwd + "/docs/a.md": "", folder + "/docs/a.md": "deny"} {
		if got, _ := s.ruling("Write", fields{"file_path": path}, nil); got != want {
			t.Errorf("Claude Code writes %s: got %q, want %q", path, got, want)
		}
	}
}
