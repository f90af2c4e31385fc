package e2e

import "testing"

func TestAutoShellKeepsThePersonsIgnoredFiles(t *testing.T) {
	w := newAutoShell(t)
	w.Write("~/.config/git/ignore", ".env\n")
	w.Write(".env", "KEY=walrus\n")
	w.slash("1h fix the value")
	started := w.later("start", `{"plan":"p"}`)
	w.phone.Press("Start")
	wantText(t, started().Raw, `"status":"started"`)
	w.call("unit", `{"title":"set up"}`)
	wantText(t, w.ruled("deny", "Write", autoFields{"file_path": w.Path(".env")}), "an ignored file from before the run")
	w.bash("deny", "cp .env.example .env")
	w.bash("", "./setup.sh")

	w.Write(".env", "KEY=\n")
	w.Write("value.txt", "good\n")
	wantText(t, w.call("commit", `{"message":"fix: the value"}`), `"status":"committed"`, "notCommitted")
	wantText(t, w.Must("hwip-auto", "report"), ".env: kept as before the run in")
}
