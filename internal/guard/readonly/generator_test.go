package readonly

import (
	"flag"
	"math/rand/v2"
	"strings"

	"marchas/internal/shell"
)

var (
	lineCount = flag.Int("lines", 1500, "command lines that each differential test generates")
	seed      = flag.Uint64("seed", 1, "seed of the generated lines")
)

// generator makes command lines near the border between reading and writing.
// They name only the files of the playground, and no path outside it.
type generator struct{ *rand.Rand }

// pick returns one of the choices, which are separated by "¦".
func (g generator) pick(choices string) string {
	all := strings.Split(choices, "¦")
	return all[g.IntN(len(all))]
}

func (g generator) some(most int, choices, separator string) string {
	picked := make([]string, 1+g.IntN(most))
	for i := range picked {
		picked[i] = g.pick(choices)
	}
	return strings.Join(picked, separator)
}

var vocabulary = [][2]string{
	{"sort", "a¦b¦-o¦-ro¦-oout¦--out¦--output=out¦-k¦1¦-t¦-u¦--¦-y¦-yk¦-c¦-S"},
	{"uniq", "a¦out¦-¦-c¦-f¦1¦-f1¦--skip-f¦--group¦-D¦--¦+1"},
	{"sed", "a¦p¦-n¦-e¦-i¦-ni¦--in¦-s¦-E¦--¦'w out'¦-l¦--expr¦-z"},
	{"awk", `a¦1¦-F¦-v¦x=1¦--¦'{print > "out"}'¦-f¦-W`},
	{"xxd", "a¦out¦-r¦-p¦-ps¦-c¦8¦-l¦-len¦-s¦-¦--"},
	{"tee", "out¦-a¦/dev/null¦--¦-"},
	{"find", `.¦d¦-name¦a¦-delete¦-print¦-o¦-exec¦cat¦./x¦{}¦\;¦+¦-fprint¦out¦-printf¦-newer`},
	{"tar", "t.tar¦tf¦xf¦cf¦-t¦-x¦-c¦-f¦-O¦-¦a¦-C¦d¦--exclude¦-v¦--¦--to-st"},
	{"gzip", "a¦b.gz¦-c¦-d¦-l¦-t¦-k¦-S¦--¦-f¦--std¦-r¦d"},
	{"git branch", "old¦new¦-l¦-a¦-r¦-v¦-d¦--contains¦--merged¦--sort¦refname¦--format¦--¦--no-list¦--li¦--color¦--points-at¦--abbrev"},
	{"git tag", "v1¦v2¦-l¦-n¦-n1¦-d¦-v¦--contains¦--sort¦refname¦--format¦--¦--column¦-i¦--points-at"},
	{"git config", "a.b¦c¦user.name¦--get¦-l¦--unset¦-f¦out¦--local¦--bool¦--¦get¦--default¦--type¦--all"},
	{"git", "-C¦.¦stash¦list¦show¦--¦-p¦reflog¦expire¦--all¦remote¦notes¦log¦--output¦out¦-n¦symbolic-ref¦HEAD¦refs/heads/old"},
	{"git log", "-p¦--output¦--output=out¦--out¦-S¦-n¦1¦--¦--grep¦--stat¦-O¦--date¦-L¦--since¦--src-prefix"},
	{"git diff", "a¦b¦--no-index¦--output=out¦-S¦-n¦--¦--grep¦--skip¦-I¦--author¦--line-prefix"},
	{"git clean", "-n¦-f¦-d¦-e¦--dry¦--no-dry-run¦--¦n¦-fn"},
	{"git grep", "a¦-e¦-O./x¦-nO./x¦--op=./x¦--¦-A¦-m¦--threads"},
}

func (g generator) simple() string {
	entry := vocabulary[g.IntN(len(vocabulary))]
	words := []string{entry[0]}
	for range g.IntN(5) {
		word := g.pick(entry[1])
		if g.IntN(6) == 0 {
			word = strings.ReplaceAll(g.pick(`"W"¦$(echo W)¦{W,}¦$v¦"$v"¦$e¦W$e¦$(wc -l <none)¦*¦$(ls d)¦${v:-W}¦"${l[@]}"`), "W", word)
		}
		words = append(words, word)
	}
	line := strings.Join(words, " ")
	if strings.Contains(line, "$") {
		values := g.pick(entry[1]) + " " + g.pick(entry[1])
		around := g.pick(`e=; v=$(echo W); L¦for v in W; do e=; L; done¦v="W"; l=(W); L¦false && e=a; for v in "W" a; do L; done`)
		return strings.NewReplacer("W", values, "L", line).Replace(around)
	}
	return line
}

func (g generator) wrapped() string {
	line := g.simple()
	switch g.IntN(8) {
	case 0:
		return g.pick("env¦env -u¦nice¦timeout 5¦command¦exec¦time¦stdbuf -oL¦env A=1") + " " + line
	case 1:
		return g.pick("echo out¦ls¦echo -i¦git ls-files¦find d¦echo . stash") + " | xargs " + g.pick("¦-n1¦-I{}¦-I a¦-r") + " " + line
	case 2:
		return g.pick("bash -c ¦sh -c ¦eval ") + shell.Quote(line)
	case 3:
		return "find d -type f -exec " + line + g.pick(` {} \;¦ {} +¦ \;`)
	}
	return line
}

func (g generator) script() string {
	if g.IntN(2) == 0 {
		pieces := "s/a/b/¦s/¦/¦/a/¦[¦]¦[/]¦\\¦\n¦;¦ ¦w out¦w out¦e ./x¦e¦p¦{¦}¦1¦,¦!¦a¦i\\¦#¦:l¦y/a/b/¦s|¦|¦g¦r a¦[[:alpha:]¦^¦I"
		return "sed -n " + shell.Quote(g.some(7, pieces, "")) + " a"
	}
	pieces := `print¦print ¦printf("a")¦ > "out"¦>¦"out"¦system("./x")¦|"./x"¦"¦/¦/a/¦[¦]¦(¦)¦;¦` + "\n¦\\\n" + `¦\¦#¦$1¦i++¦1¦,¦ ¦if(1)¦length¦}{¦&&¦?1:¦=`
	return "awk " + shell.Quote("{"+g.some(7, pieces, "")+"}") + " a"
}

// syntax hides a write among quotes, comments and brackets, to find where the
// parser and bash disagree about what is code.
func (g generator) syntax() string {
	const noise = "'¦\"¦`¦\\¦\n¦\\\n¦#¦ #\\\n¦ ¦ ¦;¦$¦$(¦(¦)¦${v:-¦${v#¦${v/¦{¦}¦$'¦\\'¦\\\"¦\r¦<<E\n¦<<'E'\n¦<<-E\n¦\nE\n¦E¦\t¦$((¦))¦[¦]¦,¦a¦&¦|¦<(¦=¦echo "
	frame := g.pick(`echo N¦echo "N"¦echo 'N'¦echo $(echo N)¦echo ${v:-N}¦echo "${v:-N}"¦echo "${HOME#N}"¦` + "echo `echo N`¦cat <<E\nN\nE¦cat <<'E'\nN\nE¦echo #N¦" +
		`[[ a =~ N ]]¦[[ a == N ]]¦case a in N) ;; esac¦v=N¦v=(N)¦echo $((N))¦echo $'N'`)
	line := strings.Replace(frame, "N", g.some(3, noise, "")+g.pick("./x¦;./x;¦\n./x\n¦$(./x)¦`./x`¦ >out ¦<(./x)")+g.some(3, noise, ""), 1)
	if g.IntN(2) == 0 {
		around := "(L)¦{ L\n}¦if L\nthen :; fi¦if :; then L\nfi¦for i in 1; do L\ndone¦case a in a) L\n;; esac¦f() { L\n}; f¦" +
			"echo \"$(L\n)\"¦echo `L`¦cat <(L)¦cat <<F\n$(L)\nF¦: && L¦L | cat¦echo ${v:-$(L)}"
		line = strings.Replace(g.pick(around), "L", line, 1)
	}
	if g.IntN(8) == 0 {
		return "sh -c " + shell.Quote(line)
	}
	return line
}
