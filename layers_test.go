package marchas

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// layers lists the folders of internal/. A folder imports only itself and the rows below its own.
var layers = [][]string{
	{"cmd"},
	{"hook", "setup"},
	{"auto", "vx"},
	{"guard", "agent", "phone", "verify"},
	{"config"},
	{"gear", "git", "shell"},
	{"host"},
	{"sys"},
}

func layerOf(folder string) int {
	return slices.IndexFunc(layers, func(row []string) bool { return slices.Contains(row, folder) })
}

// folderOf is the folder of internal/ that holds a package, or "" for any other package.
func folderOf(importPath string) string {
	rest, ok := strings.CutPrefix(importPath, "marchas/internal/")
	if !ok {
		return ""
	}
	folder, _, _ := strings.Cut(rest, "/")
	return folder
}

func TestEveryFolderHasALayer(t *testing.T) {
	folders, err := os.ReadDir("internal")
	if err != nil {
		t.Fatal(err)
	}
	for _, folder := range folders {
		if layerOf(folder.Name()) < 0 {
			t.Errorf("internal/%s is in no layer; put it inside the subject that uses it", folder.Name())
		}
	}
}

func TestAFolderImportsOnlyTheLayersBelowIt(t *testing.T) {
	listing, err := exec.CommandContext(t.Context(), "go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./internal/...").Output()
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(listing)) {
		paths := strings.Fields(line)
		importer := folderOf(paths[0])
		for _, path := range paths[1:] {
			imported := folderOf(path)
			if imported == "" || imported == importer {
				continue
			}
			if layerOf(imported) <= layerOf(importer) {
				t.Errorf("%s imports %s, which is not in a layer below it", paths[0], path)
			}
		}
	}
}
