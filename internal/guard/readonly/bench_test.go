package readonly

import (
	"strings"
	"testing"
	"time"
)

func BenchmarkCorpus(b *testing.B) {
	commands, policy := corpus(b), Policy{Dir: b.TempDir()}
	for i := 0; b.Loop(); i++ {
		Judge(commands[i%len(commands)].Command, policy)
	}
}

// BenchmarkLinearity reports the time a byte of a 1 MB line takes over that of a
// line a sixteenth as long: about 1 if time is linear, and 16 if it is quadratic.
func BenchmarkLinearity(b *testing.B) {
	policy := Policy{Dir: b.TempDir()}
	for _, shape := range []struct{ name, start, repeated, end string }{
		{"list", "", "git log -1; ", ""},
		{"lines", "", "x=1\n", ""},
		{"pipes", "", "sort | ", "ls"},
		{"and", "", "echo a && ", "ls"},
		{"words", "sort", " -r a", ""},
		{"bundle", "sort -", "r", ""},
		{"quotes", "echo ", `a"b"`, ""},
		{"variables", "x=a; echo ", "$x$y", ""},
		{"doubling", "x=a; ", "x=$x$x; ", ""},
		{"chained", "", "a=$b; b=$c; c=$a.; ", ""},
		{"globs", "sort ", "a*[", ""},
		{"braces", "echo", " {a,b}{c,d}", ""},
		{"open braces", "echo ", "{,", ""},
		{"assignments", "", "a=1 ", "ls"},
		{"exports", "export", " a=1 b", ""},
		{"redirections", "ls", " 2>&1 <a", ""},
		{"here-document", "cat <<E\n", "a $x\n", "E"},
		{"here-documents", "", "cat <<E\na\nE\n", ""},
		{"elif", "if a; then b; ", "elif ls; then ls; ", "fi"},
		{"sum", "echo $((", "1+", "1))"},
		{"test", "[", ` "$a" =`, " ]"},
		{"cd", "", "cd a; ", "sort *"},
		{"find", "find .", ` -exec ls {} \;`, ""},
		{"fd", "fd", ` -x ls \;`, ""},
		{"sed", "sed '", "s/[a]/b/;", "'"},
		{"sed brackets", "sed 's/", "[[:", "/b/'"},
		{"awk", "awk '", `a > 1 {print | "sort"} `, "'"},
		{"loop values", "for x in -n -r; do ", "sort $x $x; ", "done"},
		{"substitutions", "echo", " $(ls | wc -l)", ""},
	} {
		b.Run(shape.name, func(b *testing.B) {
			took := func(size, times int) float64 {
				line := shape.start + strings.Repeat(shape.repeated, size/len(shape.repeated)) + shape.end
				start := time.Now()
				for range times {
					Judge(line, policy)
				}
				return time.Since(start).Seconds()
			}
			var long, short float64
			for b.Loop() {
				long, short = long+took(1e6, 1), short+took(1e6/16, 16)
			}
			b.ReportMetric(long/short, "long/short")
		})
	}
}
