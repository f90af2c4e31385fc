package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"marchas/e2e/harness"
	"marchas/internal/guard/sandbox"
)

func manualPages(t *testing.T) map[string]string {
	t.Helper()
	paths, _ := filepath.Glob(harness.Source() + "/docs/*.md")
	contributors, _ := filepath.Glob(harness.Source() + "/docs/contributing/*.md")
	pages := map[string]string{}
	for _, path := range slices.Concat(paths, contributors, []string{harness.Source() + "/README.md"}) {
		content, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		pages[path] = string(content)
	}
	return pages
}

func fencedBlocks(page, language string) []string {
	var blocks []string
	for _, match := range regexp.MustCompile("(?ms)^```"+language+"\n(.*?)^```$").FindAllStringSubmatch(page, -1) {
		blocks = append(blocks, match[1])
	}
	return blocks
}

func TestTheManualsSessionsPrintWhatTheyShow(t *testing.T) {
	ran := 0
	for path, page := range manualPages(t) {
		for _, block := range fencedBlocks(page, "console") {
			// The tests of install and of ship set the stage for theirs.
			if strings.HasPrefix(block, "$ marchas-hook install") || strings.HasPrefix(block, "$ vx ship") ||
				(strings.Contains(block, "marchas-hook sandbox") && sandbox.Support() == sandbox.None) {
				continue
			}
			w := harness.New(t)
			w.AddPath(harness.Plugin(t) + "/bin")
			for _, exchange := range strings.Split("\n"+block, "\n$ ")[1:] {
				command, want, _ := strings.Cut(exchange, "\n")
				result := w.Run("bash", "-c", "exec 2>&1; "+command)
				got := strings.NewReplacer("‘", "'", "’", "'").Replace(result.Stdout)
				if ran++; strings.TrimSpace(got) != strings.TrimSpace(want) {
					t.Errorf("%s: %s printed\n%s\nand the manual shows\n%s", filepath.Base(path), command, got, want)
				}
			}
		}
	}
	if ran == 0 {
		t.Error("no session was found")
	}
}

func TestTheManualsFilesLoadCleanly(t *testing.T) {
	loaded := 0
	for path, page := range manualPages(t) {
		for _, block := range fencedBlocks(page, "toml") {
			w := harness.New(t)
			w.Write("docs/lazy.md", "A posture.")
			if loaded++; strings.Contains(block, "[verify]") {
				w.Write(".marchas.toml", block)
			} else {
				w.Config(block)
			}
			if status := w.Must("marchas-hook", "status", "--json"); !strings.Contains(status, `"problems": []`) {
				t.Errorf("%s:\n%s\n%s", filepath.Base(path), block, status)
			}
		}
		for _, block := range fencedBlocks(page, "markdown") {
			w := harness.New(t)
			w.Write("agents/example.md", block)
			loaded++
			wantText(t, w.Must("marchas-hook", "agents", "--json", "agents"), `"file": "example.md"`, `"errors": []`, `"warnings": []`)
		}
	}
	if loaded == 0 {
		t.Error("no file was found")
	}
}

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	pages, punctuation := manualPages(t), regexp.MustCompile(`[^a-z0-9 _-]`)
	for path, page := range pages {
		for _, link := range regexp.MustCompile(`\]\(([^)#:]*)(?:#([^)]*))?\)`).FindAllStringSubmatch(page, -1) {
			target := path
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(path), link[1])
			}
			_, err := os.Stat(target)
			found := err == nil && link[2] == ""
			for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)$`).FindAllStringSubmatch(pages[target], -1) {
				found = found || strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(heading[1]), ""), " ", "-") == link[2]
			}
			if !found {
				t.Errorf("%s: %s leads nowhere", filepath.Base(path), link[0])
			}
		}
	}
}
