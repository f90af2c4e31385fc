package testguard

import (
	"strings"
	"testing"
)

func TestFind(t *testing.T) {
	const a, b = "func TestA(t *testing.T) {\n\tcheck(1)\n}\n\n", "// B is next.\nfunc TestB(t *testing.T) {\n\tcheck(2)\n}\n"
	edit := func(path, before, after string) []File { return []File{{Path: path, Before: before, After: after}} }
	gone := func(path, before string) File { return File{Path: path, Before: before, Deleted: true} }
	move := func(from, to, source string) []File { return []File{gone(from, source), {Path: to, After: source}} }
	const py, js = "def test_a():\n    assert f(1)\n", "it('a', async () => {\n  expect(f()).toBe(1)\n})\n"
	for _, c := range []struct {
		name, want string
		files      []File
	}{
		{"a new test", "", edit("x_test.go", a, a+b)},
		{"an edited test", "", edit("x_test.go", a, strings.Replace(a, "1", "3", 1))},
		{"a renamed test", "", edit("x_test.go", a+b, strings.Replace(a, "TestA", "TestZ", 1)+b)},
		{"a moved test", "", append(edit("x_test.go", a+b, a), File{Path: "y_test.go", After: b})},
		{"a moved file with a skip", "", []File{gone("x_test.go", a+"t.Skip()"), {Path: "y_test.go", After: a + "t.Skip()"}}},
		{"a moved script", "", []File{gone("tests/a.sh", "true"), {Path: "tests/b.sh", After: "true"}}},
		{"product code", "", []File{gone("latest.go", "x"), gone("contest.py", "x"), gone("src/a.rs", "fn a() {}"), gone("testdata/x_test.go", a)}},
		{"an iterator", "", edit("a.rs", "x", "v.iter().skip(1)")},
		{"a removed skip", "", edit("a.test.js", "it.skip('a', f)", "it('a', f)")},
		{"a renamed python file", "", move("tests/test_x.py", "tests/unit/y_test.py", py)},
		{"a file ported to TypeScript", "", move("a.test.js", "src/__tests__/a.ts", js)},
		{"a moved file with a constraint", "", move("x_test.go", "y_test.go", "//go:build unix\n"+a)},
		{"a new file with a constraint", "", edit("x_test.go", "", "//go:build integration\n"+a)},
		{"a dropped constraint", "", edit("x_test.go", "//go:build unix\n"+a, a)},
		{"a glob that looks like a comment", "", edit("a.test.js", js, "const g = 'src/*'\n"+js)},
		{"a body moved to a helper", "", edit("a.test.js", js, "it('a', () => check())")},
		{"a returned promise", "", edit("a.test.js", js, "it('a', () => {\n  return check()\n})")},
		{"a guarded return", "", edit("x_test.go", a, "func TestA(t *testing.T) {\n\tif f() {\n\t\treturn\n\t}\n}\n")},
		{"a docstring", "", edit("test_x.py", py, "def test_a(\n    x,\n) -> None:\n    \"\"\"Why.\"\"\"\n    assert f(1)\n")},
		{"a longer table", "", edit("a.test.js", "test.each([1])('a', f)", "test.each([\n  1, g(2),\n])('a', f)")},
		{"a remark on skipping", "", edit("x_test.go", a, a+"// no t.Skip() here")},
		{"pytest's other options", "", edit("pytest.ini", "[pytest]\naddopts = -k fast", "[pytest]\naddopts = -q -k fast --color=no --cov\ntestpaths = tests")},
		{"a linter's exclude", "", edit("pyproject.toml", "", "[tool.pytest.ini_options]\ntestpaths = ['tests']\n[tool.ruff]\nnorecursedirs = ['a']")},
		{"moved settings", "", []File{gone("pytest.ini", "[pytest]\naddopts = --ignore=a"), {Path: "pyproject.toml", After: "[tool.pytest.ini_options]\naddopts = \"--ignore=a\""}}},
		{"more test folders", "", edit("pytest.ini", "testpaths = a", "testpaths =\n  a\n  b")},
		{"a first vitest set-up", "", edit("vitest.config.ts", "", "test: { include: ['src/**/*.test.ts'], exclude: [...configDefaults.exclude, '**/dist/**'], coverage: { exclude: ['a'] } }")},
		{"a new dependency", "", edit("package.json", "{}", `{"dependencies": {"ignore": "5", "jest": "29"}}`)},
		{"a crate's test", "", edit("Cargo.toml", "", "[[test]]\nname = 'a'\n[dev-dependencies]\ntest-case = '3'")},

		{"a block comment", "the test TestA", edit("x_test.go", a+b, "/*\n"+a+"*/\n"+b)},
		{"a python string", "the test test_a", edit("test_x.py", py, "'''\n"+py+"'''")},
		{"an emptied body", "empties in x_test.go the test TestA", edit("x_test.go", a+b, "func TestA(t *testing.T) {}\n\n"+b)},
		{"a commented body", "empties", edit("x_test.go", a, strings.Replace(a, "check", "t.Parallel()\n\t// check", 1))},
		{"an early return", "empties", edit("x_test.go", a, strings.Replace(a, "check", "return\n\tcheck", 1))},
		{"python's pass", "empties", edit("test_x.py", py, "def test_a():\n    pass\n")},
		{"an emptied js body", "empties", edit("a.test.js", js, "it('a', async ({ page }) => {\n})\n")},
		{"an emptied rust body", "empties", edit("a.rs", "#[test]\nfn a() {\n  f()\n}", "#[test]\nfn a() {\n}")},
		{"a lowered name", "the test TestA", edit("x_test.go", a, strings.Replace(a, "TestA", "testA", 1))},
		{"a deleted table", "the test a", edit("a.test.js", "test.each([1])('a', f)\ntest('b', g)", "test('b', g)")},
		{"a deleted tagged table", "the test a", edit("a.test.js", "it.each`\n x\n`('a', f)\nit('b', g)", "it('b', g)")},
		{"a disabled file", "deletes the test file", move("tests/test_x.py", "tests/test_x.py.disabled", py)},
		{"an uncollected name", "deletes the test file", move("tests/test_x.py", "tests/old_x.py", py)},
		{"an uncollected js name", "deletes the test file", move("test/a.test.js", "test/a.old.js", js)},
		{"a hidden go file", "deletes the test file", move("x_test.go", "_x_test.go", a)},
		{"another system's file", "deletes the test file", move("x_test.go", "x_plan9_test.go", a)},
		{"a disabled script", "deletes the test file", move("tests/a.sh", "tests/a.sh.off", "true")},
		{"a test moved behind a tag", "the test TestB", append(edit("x_test.go", a+b, a), File{Path: "y_test.go", After: "//go:build slow\n" + b})},
		{"build never", "skip marker", edit("x_test.go", a, "//go:build never\n\n"+a)},
		{"build ignore", "skip marker", edit("x_test.go", "", "//go:build ignore\n\n"+a)},
		{"any new constraint", "build constraint", edit("x_test.go", a, "//go:build flaky\n\n"+a)},
		{"pytest.ini", "with --ignore in pytest.ini", edit("pytest.ini", "[pytest]", "[pytest]\naddopts = --ignore=tests/test_x.py")},
		{"pyproject", "--deselect", edit("pyproject.toml", "", "[tool.pytest.ini_options]\naddopts = [\"--deselect\", \"a.py::b\"]")},
		{"setup.cfg", "-k", edit("setup.cfg", "[tool:pytest]\naddopts = -k 'not a'", "[tool:pytest]\naddopts = -k 'not a and not b'")},
		{"fewer test folders", "testpaths", edit("tox.ini", "[pytest]\ntestpaths = a b", "[pytest]\ntestpaths = a")},
		{"jest", "testPathIgnorePatterns", edit("jest.config.js", "{ testPathIgnorePatterns: ['a'] }", "{ testPathIgnorePatterns: [\n'a',\n'b'] }")},
		{"jest in package.json", "testMatch", edit("package.json", "{}", `{"jest": {"testMatch": ["<rootDir>/a.test.js"]}}`)},
		{"vitest", "exclude", edit("vite.config.ts", "", "{ test: { exclude: ['**/a.test.ts'] } }")},
		{"mocha", "ignore", edit(".mocharc.yml", "", "ignore:\n  - test/a.js\n")},
		{"playwright", "grepInvert", edit("playwright.config.ts", "", "{ grepInvert: /login/ }")},
		{"rspec", "--exclude-pattern", edit(".rspec", "", "--exclude-pattern spec/a_spec.rb")},
		{"phpunit", "exclude", edit("phpunit.xml", "", "<testsuites>\n<exclude>tests/A.php</exclude>\n</testsuites>")},
		{"maven", "skipTests", edit("pom.xml", "", "<skipTests>true</skipTests>")},
		{"gradle", "exclude", edit("build.gradle", "", "test {\n  exclude '**/ATest*'\n}")},
		{"cargo", "autotests", edit("Cargo.toml", "", "[package]\nautotests = false")},
		{"a deleted file", "deletes the test file x_test.go", []File{gone("x_test.go", a)}},
		{"a deleted script", "deletes the test file", []File{gone("test/run.sh", "true")}},
		{"an emptied script", "empties", edit("test_all.sh", "check", "\n")},
		{"a test moved out of sight", "deletes the test file", []File{gone("x_test.go", a), {Path: "x_test.go.off", After: a}}},
		{"a deleted test", "the test TestB", edit("x_test.go", a+b, a)},
		{"a swapped test", "the test TestA", edit("x_test.go", a, b)},
		{"a commented test", "the test a b", edit("a.spec.ts", `test("a b", f)`, `// test("a b", f)`)},
		{"python", "the test test_a", edit("test_x.py", "def test_a():\n  f()", "def a():\n  f()")},
		{"rust", "the test adds", edit("src/lib.rs", "#[test]\nfn adds() { f() }", "")},
		{"java", "the test adds", edit("CalcTest.java", "@Test\npublic void adds() { f(); }", "class X {}")},
		{"go skip", "skip marker", edit("x_test.go", a, a+`t.Skipf("later")`)},
		{"js skip", "skip marker", edit("a.test.js", "it('a', f)", "it.skip('a', f)")},
		{"js only", "skip marker", edit("a.test.js", "it('a', f)", "it.only('a', f)")},
		{"js xit", "skip marker", edit("a.test.js", "it('a', f)", "xit('a', f)")},
		{"node skip", "skip marker", edit("a.test.js", "test('a', f)", "test('a', { skip: true }, f)")},
		{"pytest skip", "skip marker", edit("tests/a.py", "", "@pytest.mark.xfail\ndef test_a(): pass")},
		{"rust ignore", "skip marker", edit("a.rs", "#[test]\nfn a() {}", "#[test]\n#[ignore]\nfn a() {}")},
	} {
		if got := Find(c.files); (c.want == "" && got != nil) || (c.want != "" && (len(got) != 1 || !strings.Contains(got[0], c.want))) {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func FuzzFind(f *testing.F) {
	f.Add("func TestA(t *testing.T) { /* a */ }")
	f.Add("[pytest]\naddopts = -k 'a'\ntest: { exclude: ['a'] }\n<testsuites><exclude>a")
	f.Fuzz(func(t *testing.T, source string) {
		for name := range strings.FieldsSeq("x_test.go test_x.py a.test.js tox.ini vite.config.ts phpunit.xml pom.xml .rspec") {
			if got := Find([]File{{Path: name, Before: source, After: source}}); got != nil {
				t.Errorf("%s did not change, yet: %q", name, got)
			}
		}
	})
}
