package shell

import (
	"errors"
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
		`uv run -w a bash -c 'b; c'`:              `uv run -w a bash -c 'b; c'; bash -c 'b; c'; b; c`,
		`docker compose -f a exec -T b c -d`:      `docker compose -f a exec -T b c -d; c -d`,
		`nix develop .#a -c b -c c`:               `nix develop '.#a' -c b -c c; b -c c`,
		`rtk test 'a; b'`:                         `rtk test 'a; b'; a; b`,
		`pnpm test; pnpm -C a b`:                  `pnpm test; pnpm -C a b; b`,
		`python3.12 -u -m a b; python c -m d`:     `python3.12 -u -m a b; a b; python c -m d`,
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

func TestRedirectsAndAssigns(t *testing.T) {
	script := parse(t, `cd d; A=1 env B=2 x <in 2>&1 >>~/log; { read C; } >&out <<<"$((D=1))"`)
	var got []string
	for _, r := range script.Redirects {
		got = append(got, r.Number+[...]string{"<", ">", "&", "<<"}[r.Access]+r.Target.Text+"@"+r.Dir.Text)
	}
	for _, a := range script.Assigns {
		got = append(got, a.Name)
	}
	if want := `0<in@d 2&1@d 1>/home/ana/log@d 1>out@d 0<<"$((D=1))"@d A B D C`; strings.Join(got, " ") != want {
		t.Errorf("got %q, want %q", strings.Join(got, " "), want)
	}
}

func TestLimits(t *testing.T) {
	nest := func(open, inner, end string, n int) string {
		return strings.Repeat(open, n) + inner + strings.Repeat(end, n)
	}
	for _, kind := range [][3]string{
		{"( ", "x", " )"}, {"{ ", "x", "; }"}, {"x $(", "x", ")"}, {`x "$(`, "x", `)"`}, {"x <(", "x", ")"}, {"if x; then ", "x", "; fi"},
		{"while x; do ", "x", "; done"}, {"case a in a) ", "x", ";; esac"}, {"f() { ", "x", "; }"}, {"${a:-", "x", "}"}, {"$((", "1", "))"},
		{"env ", "x", ""}, {"eval ", "x", ""}, {"time ", "x", ""}, {"xargs ", "x", ""}, {"uv run ", "x", ""},
	} {
		if _, err := Parse(nest(kind[0], kind[1], kind[2], MaxDepth)); err != nil {
			t.Errorf("%q nested %d deep: %v", kind[0], MaxDepth, err)
		}
		for _, n := range []int{MaxDepth + 1, 20 * MaxDepth} {
			var limit limitError
			if _, err := Parse(nest(kind[0], kind[1], kind[2], n)); !errors.As(err, &limit) {
				t.Errorf("%q nested %d deep: got %v, want a refusal", kind[0], n, err)
			}
		}
	}
	if _, err := Parse(strings.Repeat("(", MaxLength)); !errors.Is(err, errTooDeep) {
		t.Errorf("the parser is not stopped on its way down: %v", err)
	}
	for _, link := range []string{"x && ", "x | ", "x; ", "x\n"} {
		if script, err := Parse(nest(link, "x", "", 5000)); err != nil || len(script.Commands) != 5001 {
			t.Errorf("a chain of %q is not nesting: %v", link, err)
		}
	}
	longest := "x " + strings.Repeat("a", MaxLength-2)
	if _, err := Parse(longest); err != nil {
		t.Error(err)
	}
	if _, err := Parse(longest + "a"); err == nil {
		t.Error("a line over the limit was read")
	}
}
