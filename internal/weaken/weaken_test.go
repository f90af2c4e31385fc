package weaken

import (
	"strings"
	"testing"
)

func TestFind(t *testing.T) {
	const a, b = "func TestA(t *testing.T) {\n\tcheck(1)\n}\n\n", "// B is next.\nfunc TestB(t *testing.T) {\n\tcheck(2)\n}\n"
	edit := func(path, before, after string) []File { return []File{{Path: path, Before: before, After: after}} }
	gone := func(path, before string) File { return File{Path: path, Before: before, Deleted: true} }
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

		{"a deleted file", "deletes the test file x_test.go", []File{gone("x_test.go", a)}},
		{"a deleted script", "deletes the test file", []File{gone("test/run.sh", "true")}},
		{"an emptied script", "empties", edit("test_all.sh", "check", "\n")},
		{"a test moved out of sight", "deletes the test file", []File{gone("x_test.go", a), {Path: "x_test.go.off", After: a}}},
		{"a deleted test", "the test TestB", edit("x_test.go", a+b, a)},
		{"a swapped test", "the test TestA", edit("x_test.go", a, b)},
		{"a commented test", "the test a b", edit("a.spec.ts", `test("a b", f)`, `// test("a b", f)`)},
		{"python", "the test test_a", edit("test_x.py", "def test_a():\n  pass", "def a():\n  pass")},
		{"rust", "the test adds", edit("src/lib.rs", "#[test]\nfn adds() {}", "")},
		{"java", "the test adds", edit("CalcTest.java", "@Test\npublic void adds() {}", "class X {}")},
		{"go skip", "skip marker", edit("x_test.go", a, a+`t.Skipf("later")`)},
		{"js skip", "skip marker", edit("a.test.js", "it('a', f)", "it.skip('a', f)")},
		{"js only", "skip marker", edit("a.test.js", "it('a', f)", "it.only('a', f)")},
		{"js xit", "skip marker", edit("a.test.js", "it('a', f)", "xit('a', f)")},
		{"node skip", "skip marker", edit("a.test.js", "test('a', f)", "test('a', { skip: true }, f)")},
		{"pytest skip", "skip marker", edit("tests/a.py", "", "@pytest.mark.xfail\ndef test_a(): pass")},
		{"rust ignore", "skip marker", edit("a.rs", "#[test]\nfn a() {}", "#[test]\n#[ignore]\nfn a() {}")},
	} {
		if got := Find(c.files); c.want == "" && got != nil || c.want != "" && (len(got) != 1 || !strings.Contains(got[0], c.want)) {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}
