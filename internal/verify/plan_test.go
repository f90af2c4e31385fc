package verify

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"marchas/internal/sys/testenv"
)

type project map[string]string

func (p project) write(t *testing.T) Folder { return p.writeIn(t, t.TempDir()) }

func (p project) writeIn(t *testing.T, dir string) Folder {
	for name, content := range p {
		testenv.Write(t, filepath.Join(dir, name), content)
	}
	return Folder(dir)
}

func found(t *testing.T, p project, dir string) string {
	plan, err := Find(p.write(t), dir)
	if err != nil {
		t.Errorf("%v: %v", p, err)
	}
	return strings.Join(plan.Commands(), "; ")
}

const (
	hasTest   = `{"scripts":{"test":"vitest"}}`
	goChecked = "go vet ./...; go build -o /dev/null ./...; go test ./..."
)

func TestFind(t *testing.T) {
	const scripts = `{"scripts":{"test":"jest","lint":"eslint .","type-check":"tsc","build":"vite build","deploy":"x"}}`
	const placeholder = `{"scripts":{"test":"echo \"Error: no test specified\" && exit 1"}}`
	for _, c := range []struct {
		want string
		project
	}{
		{"", project{"package.json": placeholder, "Makefile": "test := 1\n# lint: x\n\tbuild: y\n"}},
		{"one", project{".marchas.toml": "[verify]\ncommands=['one']\nlint=['l']", "go.mod": ""}},
		{"l; t1; t2", project{".marchas.toml": "[verify]\ntest=['t1',' ','t2']\nlint=['l']", "go.mod": ""}},
		{"mine; go test ./...", project{".marchas.toml": "\ufeff[verify]\r\nlint=['mine']\r\n", "go.mod": ""}},
		{"t", project{".marchas.toml": "[verify]\nlint=[]\ntest=['t']", "go.mod": ""}},
		{goChecked, project{".marchas.toml": "[gears.lazy]\npostur = 'x'", "go.mod": ""}},

		{"npm run lint; npm run type-check; npm run build; npm run test", project{"package.json": scripts}},
		{"bun test", project{"package.json": "{}", "bun.lock": "", "src/a.test.ts": ""}},
		{"pnpm run test", project{"package.json": hasTest, "pnpm-lock.yaml": ""}},
		{"yarn run test", project{"package.json": `{"packageManager":"yarn@4.1.0","scripts":{"test":"jest"}}`}},
		{"bun run test", project{"package.json": hasTest, "bun.lock": ""}},
		{"pnpm -r run test", project{"package.json": "{}", "pnpm-workspace.yaml": "packages:\n  - 'packages/*'\n", "packages/a/package.json": hasTest}},
		{"npm run test --workspaces --if-present", project{"package.json": `{"workspaces":["p/*"]}`, "p/a/package.json": hasTest}},
		{"cd p/a && npm run test", project{"package.json": `{"workspaces":["p/*"]}`, "p/a/package.json": hasTest, "p/b/package.json": placeholder}},
		{"cd 'p/a b' && yarn run test", project{"package.json": `{"workspaces":{"packages":["p/*"]}}`, "yarn.lock": "", "p/a b/package.json": hasTest}},
		{"make test", project{"package.json": hasTest, "Makefile": "test:\n\tnpm test\n"}},

		{goChecked, project{"go.mod": ""}},
		{"make lint; go build -o /dev/null ./...; make test", project{"go.mod": "", "Makefile": ".PHONY: build\nlint test: deps\n\tx\n"}},
		{"go vet ./a/... ./b/...; go build -o /dev/null ./a/... ./b/...; go test ./a/... ./b/...", project{"go.work": "go 1.22\nuse (\n\t./a\n\t./b\n\t../c\n)\n"}},
		{"cargo build; cargo test", project{"Cargo.toml": ""}},
		{"cargo build --workspace; cargo test --workspace", project{"Cargo.toml": "[workspace]\nmembers=['a']"}},
		{"cargo build; just test", project{"Cargo.toml": "", "justfile": "test *args:\n  cargo nextest run\nlint file:\n  x\n"}},

		{"uv run ruff check .; uv run pytest", project{"pyproject.toml": "[tool.ruff.lint]\n[tool.mypy]\nstrict=true", "uv.lock": ""}},
		{"mypy; pytest", project{"pyproject.toml": "[tool.mypy]\nfiles=['src']"}},
		{"mypy src; pytest", project{"pyproject.toml": "", ".github/workflows/ci.yml": "    - run: mypy src\n"}},
		{"tox -e lint; tox -e py", project{"tox.ini": "[testenv]\ncommands=pytest\n[testenv:lint]\n"}},
		{".venv/bin/pytest", project{"pytest.ini": "", ".venv/pyvenv.cfg": ""}},
		{"python3 -m unittest discover -s tests", project{"tests/test_a.py": "import unittest"}},
		{"pytest", project{"pyproject.toml": "[[broken"}},
	} {
		if got := found(t, c.project, "."); got != c.want {
			t.Errorf("%v: got %q, want %q", c.project, got, c.want)
		}
	}
}

func TestWorkInOnePackageOfAMonorepo(t *testing.T) {
	p := project{"package.json": hasTest, "pnpm-lock.yaml": "", "web/package.json": hasTest, "types/package.json": `{"scripts":{"build":"tsc"}}`}
	for dir, want := range map[string]string{"web/src": "cd web && pnpm run test", "types": "pnpm run test", "docs": "pnpm run test"} {
		if got := found(t, p, dir); got != want {
			t.Errorf("from %s: got %q, want %q", dir, got, want)
		}
	}
}

func TestASlipInVerifyIsRefusedWithItsLine(t *testing.T) {
	for _, source := range []string{
		"[verify]\nlint = ['l']\ntest = [\"go test -run Foo\\.Bar\"]",
		"[verify]\nlint = ['l']\ntest = [“t”]",
		"[verify]\nlint = ['l']\ntest = [\"grep \"a\" b\"]",
		"[verify]\nlint = ['l']\ntests = ['t']",
		"[verify]\nlint = ['l']\ntest = 3",
		"[verify]\nlint = ['l']\ntest ['t']",
		"[verfy]\ntest = ['t']",
		"[verify\ntest = ['t']",
		"[checks]\ntest = ['t']",
		"test = ['t']",
	} {
		plan, err := Find(project{".marchas.toml": source}.write(t), ".")
		if err == nil || !strings.Contains(err.Error(), ".marchas.toml:") {
			t.Errorf("%q gave %v, %v", source, plan.Commands(), err)
		}
	}
}

func TestTheLimitFollowsWhatWasMeasured(t *testing.T) {
	for took, want := range map[time.Duration]time.Duration{0: FirstLimit, time.Second: minLimit, 5 * time.Minute: 15 * time.Minute, 14 * time.Minute: maxLimit} {
		if got := (Plan{}).Limit(took); got != want {
			t.Errorf("after %s: got %s, want %s", took, got, want)
		}
	}
	if got := (Plan{Timeout: time.Second}).Limit(time.Hour); got != time.Second {
		t.Errorf("a configured limit became %s", got)
	}
}
