package marchas

import (
	"io/fs"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"marchas/internal/sys/version"
)

func TestManifestsCarryTheRelease(t *testing.T) {
	for _, name := range []string{".claude-plugin/plugin.json", "package.json"} {
		data, err := Plugin.ReadFile(name)
		if got := gjson.GetBytes(data, "version").String(); err != nil || got != version.Number {
			t.Errorf("%s has version %q (%v), want %s", name, got, err, version.Number)
		}
	}
}

// A file that a host loads from a checkout must not be missing from a bundle.
func TestEveryPluginFileIsEmbedded(t *testing.T) {
	for _, dir := range []string{"hosts", "agents", "commands", "skills"} {
		_ = fs.WalkDir(os.DirFS("."), dir, func(name string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() && !strings.HasSuffix(name, ".go") && entry.Name() != ".DS_Store" {
				if _, err := fs.Stat(Plugin, name); err != nil {
					t.Errorf("%s is not embedded: add it to embed.go", name)
				}
			}
			return nil
		})
	}
}

// These packages cost start-up time on every request, and the hook has no business on the network.
func TestHookLinksNoHTTPClient(t *testing.T) {
	for _, system := range []string{"linux", "darwin"} {
		cmd := exec.Command("go", "list", "-deps", "./cmd/marchas-hook")
		cmd.Env = append(os.Environ(), "GOOS="+system, "CGO_ENABLED=0")
		out, err := cmd.Output()
		linked := strings.Fields(string(out))
		if err != nil || !slices.Contains(linked, "marchas/internal/cmd/hookcmd") {
			t.Fatalf("go list: %v\n%s", err, out)
		}
		for _, banned := range []string{"net", "net/http", "crypto/tls", "text/template"} {
			if slices.Contains(linked, banned) {
				t.Errorf("on %s marchas-hook links %s", system, banned)
			}
		}
	}
}
