package runner_test

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"marchas/internal/cmd/autocmd"
	"marchas/internal/cmd/hookcmd"
	"marchas/internal/cmd/vxcmd"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){
		"hwip-auto":    func() { os.Exit(autocmd.Main()) },
		"vx":           func() { os.Exit(vxcmd.Main()) },
		"marchas-hook": func() { os.Exit(hookcmd.Main()) },
	})
}

// The scripts cover the commands for people. Nothing in them reaches a phone: its server turns everything down.
func TestScripts(t *testing.T) {
	server := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(server.Close)
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata/script",
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Setenv("HOME", filepath.Join(env.WorkDir, "home"))
			env.Setenv("GIT_CONFIG_NOSYSTEM", "1")
			env.Setenv("SERVER", server.URL)
			for _, who := range []string{"GIT_AUTHOR", "GIT_COMMITTER"} {
				env.Setenv(who+"_NAME", "Test")
				env.Setenv(who+"_EMAIL", "test@example.invalid")
			}
			return nil
		},
	})
}
