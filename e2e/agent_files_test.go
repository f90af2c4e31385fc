package e2e

import (
	"testing"

	"marchas/e2e/fakeapi"
	"marchas/e2e/harness"
)

func TestAgentsDoWhatTheirFilesMean(t *testing.T) {
	harness.EachHost(t, func(t *testing.T, host harness.Host) {
		w := harness.New(t)
		w.Write(".env", "KEY=walrus\n")
		w.Write("src/a.txt", "KEY=public\n")
		w.Write("~/.claude/agents/seeker.md", "---\ntools: Read, Grep, Glob\ndisallowedTools: Read(.env)\n---\nSeek.\n")
		w.Write("~/.claude/agents/docs.md", "---\nacceptanceRole: read-only\ntools: Read, Bash, Write(docs/**)\n---\nWrite.\n")
		w.Write(".opencode/agents/review.md", "---\npermissions:\n  - { action: edit, resource: \"*\", effect: deny }\n"+
			"  - { action: shell, resource: \"*\", effect: deny }\nmodel: "+harness.Pick(host, "anthropic/claude-sonnet-5-6", "other")+"#low\n---\nReview.\n")
		w.Config("default_agent = 'seeker'\n")
		s := w.Headless(host, harness.Options{})

		search := func(path string) string {
			grep := fakeapi.Use("grep", map[string]any{"pattern": "KEY", "path": path})
			return tryTool(t, w, s, harness.Pick(host, host.Bash("grep -rn KEY "+path), grep)).Text
		}
		wantText(t, search("src"), "KEY=public")
		wantText(t, search(".env"), "may not read")
		wantText(t, search("."), "may not read `.env`")
		wantTimes(t, w.API.Last().Text(), "walrus", 0)

		s.Send("/agent docs")
		tryTool(t, w, s, host.Write(w.Path("docs/a.md"), "written"))
		wantText(t, w.Read("docs/a.md"), "written")
		tryTool(t, w, s, host.Write(w.Path("made.txt"), "x"))
		tryTool(t, w, s, host.Bash("touch made.txt"))

		s.Send("/agent review")
		tryTool(t, w, s, host.Write(w.Path("made.txt"), "x"))
		wantNoFile(t, w, "made.txt")
		wantText(t, wantEffort(t, w, s, "as review", "low").Model(), harness.Pick(host, "sonnet", "other"))
		wantTimes(t, w.API.Last().Model(), "#", 0)
	})
}
