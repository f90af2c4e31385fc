package shell

import (
	"strings"
	"testing"
)

func parse(t *testing.T, line string) *Script {
	t.Helper()
	script, err := ParseWith(line, map[string]string{"HOME": "/home/ana"})
	if err != nil {
		t.Fatalf("%q: %v", line, err)
	}
	return script
}

func TestCommands(t *testing.T) {
	for line, want := range map[string]string{
		`a 1 && b | c; d &`:                       `a 1; b; c; d`,
		`echo "$(rm x)" <(ls)`:                    `rm x; ls; echo "$(rm x)" <(ls)`,
		"cat <<E\n$(rm x)\nE":                     `rm x; cat`,
		"cat <<'E'\n$(rm x)\nE":                   `cat`,
		`f() { rm x; }; if a; then b; else c; fi`: `rm x; a; b; c`,
		`'r'\m -\f {a,b}{1..2} $'x\ty'`:           "rm -f a1 a2 b1 b2 'x\ty'",
		`x=rm; o="-r -f"; $x $o ~/a`:              `rm -r -f /home/ana/a`,
		`sudo -u a env B=1 timeout 5 git push`:    `sudo -u a env 'B=1' timeout 5 git push; env 'B=1' timeout 5 git push; timeout 5 git push; git push`,
		`bash -ec 'a; b'`:                         `bash -ec 'a; b'; a; b`,
		`eval a '; b'`:                            `eval a '; b'; a; b`,
		`command -v rm`:                           `command -v rm`,
		`env -S 'rm x' y`:                         `env -S 'rm x' y; rm x y`,
		`find . -name -exec -exec rm {} +`:        `find . -name -exec -exec rm '{}' +; rm {}`,
		`fd a -Hx rm`:                             `fd a -Hx rm; rm {}`,
		`xargs -n1 rm`:                            `xargs -n1 rm; rm (the input of xargs)`,
		`trap 'rm x' EXIT`:                        `trap 'rm x' EXIT; rm x`,
		"echo a\r#; rm x":                         "echo 'a\r#'; rm x",
	} {
		var got []string
		for _, c := range parse(t, line).Commands {
			got = append(got, c.String())
		}
		if strings.Join(got, "; ") != want {
			t.Errorf("%q runs %q, want %q", line, strings.Join(got, "; "), want)
		}
	}
}

func TestDir(t *testing.T) {
	for line, want := range map[string]string{
		`cd a && cd ../b && x`: "b",
		`(cd a); cd b | y; x`:  ".",
		`cd; x`:                "/home/ana",
		`cd a; env -C /b x`:    "/b",
		`cd "$d"; cd a; x`:     "?",
	} {
		commands := parse(t, line).Commands
		dir := commands[len(commands)-1].Dir
		if !dir.Is(want) && (want != "?" || dir.Kind != Dynamic) {
			t.Errorf("%q ends in %+v, want %s", line, dir, want)
		}
	}
}
