// Command claudetypes prints the folder of the pinned Claude Code's module
// declarations. Only its TUI writes them, so the first call starts one.
package main

import (
	"fmt"
	"os"
	"path/filepath"

	"marchas/e2e/harness"
	"marchas/e2e/programs"
)

func main() {
	os.Exit(harness.Standalone("claudetypes", func(t harness.T) {
		modules, err := programs.Modules("claude")
		if err != nil {
			t.Fatalf("%v", err)
		}
		types := filepath.Join(filepath.Dir(modules), "types")
		if _, err := os.Stat(types); err != nil {
			generate(t, types)
		}
		fmt.Println(types)
	}))
}

func generate(t harness.T, types string) {
	plugin, err := os.MkdirTemp(filepath.Dir(types), "plugin-")
	if err != nil {
		t.Fatalf("%v", err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(plugin) })
	w := harness.New(t)
	w.Write(plugin+"/.claude-plugin/plugin.json", `{"name": "marchas", "hooks": "./hooks.json"}`)
	w.Write(plugin+"/hooks.json", `{"modules": ["./index.ts"]}`)
	w.Write(plugin+"/index.ts", "export function register() {}\n")

	s := w.TUI(harness.Claude, harness.Options{Plugin: plugin})
	written := plugin + "/.claude-plugin/types"
	harness.Eventually(t, "the declarations", func() bool {
		return w.Exists(plugin+"/tsconfig.json") && w.Exists(written+"/claude-code/index.d.ts") &&
			w.Exists(written+"/claude-code-tools/index.d.ts") && w.Exists(written+"/claude-code-mcp/index.d.ts")
	})
	s.Close()
	// The rename also fails when another call got there first.
	if err := os.Rename(written, types); err != nil && !w.Exists(types) {
		t.Fatalf("%v", err)
	}
}
