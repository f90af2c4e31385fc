package runner

import (
	"flag"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"marchas/internal/git"
	"marchas/internal/sys/testenv"
)

var seeds = flag.Uint64("seeds", 4, "how many repositories TestNoByteIsLost plays with")

// TestNoByteIsLost fills a checkout and a camp with files in every state, plays a random run and a
// random end of the camp's task, and then looks for each file's bytes wherever the person was told to.
func TestNoByteIsLost(t *testing.T) {
	for seed := range *seeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			p := &play{rig: newRig(t), dice: rand.New(rand.NewPCG(seed, 0)), had: map[string]string{}}
			p.prepare()
			p.runUnits()
			p.checkNothingLost()
			p.endTask(seed%2 == 1, seed%3 == 1)
			p.checkNothingLost()
		})
	}
}

type play struct {
	*rig
	dice    *rand.Rand
	base    string
	names   []string          // every path that the model may pick
	had     map[string]string // the content of each of the person's files, and where it was
	private []string          // what no git object may hold
	camps   []string
	told    string // all that the person was shown
	written int
}

func (p *play) pick(from ...string) string { return from[p.dice.IntN(len(from))] }

// name returns a new path.
func (p *play) name(suffix string) string {
	p.written++
	name := fmt.Sprint(p.pick("", "src/", "src/deep/", "my notes/"), p.pick("a", "größe ", "[x]"), p.written, suffix)
	p.names = append(p.names, name)
	return name
}

// put writes what no other file holds, as the person.
func (p *play) put(dir, name string) string {
	p.written++
	content := fmt.Sprint("the person's ", p.written, p.pick("\n", "\r\n", "\r\nmixed\n", "\x00"))
	testenv.Write(p, filepath.Join(dir, name), content)
	p.had[content] = name
	return content
}

func (p *play) prepare() {
	p.write(".git/info/exclude", "*.excluded\n")
	p.write(".git/global", "*.global\n")
	p.git("config", "core.excludesFile", filepath.Join(p.dir, ".git/global"))
	p.git("config", "core.autocrlf", p.pick("false", "true", "input"))
	p.write(".gitignore", "*.ignored\n/private/\n")
	p.write("src/.gitignore", "*.local\n")
	var tracked []string
	for range 8 {
		tracked = append(tracked, p.name(".txt"))
		p.put(p.dir, tracked[len(tracked)-1])
	}
	p.commitAll()
	p.base = p.git("rev-parse", "HEAD")
	p.git("config", "core.safecrlf", p.pick("false", "true"))
	p.names = append(p.names, ".gitignore", "src/.gitignore", "private/a", "src/b.local", "nested/draft", "link")

	for i, mark := range []string{"--assume-unchanged", "--skip-worktree", "--assume-unchanged", "--skip-worktree"} {
		p.git("update-index", mark, "--", tracked[i])
		if i < 2 {
			delete(p.had, p.read(tracked[i])) // the person replaces it themselves
			p.private = append(p.private, p.put(p.dir, tracked[i]))
		}
	}
	p.git("init", "-q", "nested")
	for _, name := range []string{p.name(".ignored"), p.name(".excluded"), p.name(".global"), "private/a", "src/b.local", "nested/draft"} {
		p.private = append(p.private, p.put(p.dir, name))
	}
	for range 3 {
		p.put(p.dir, p.name(".txt"))
	}
	p.must(os.Symlink(p.pick(p.names[:11]...), filepath.Join(p.dir, "link")))
	target, err := os.Readlink(filepath.Join(p.dir, "link"))
	p.must(err)
	p.had[target] = "link"

	staged := p.name(".txt")
	p.put(p.dir, staged)
	p.git("-c", "core.safecrlf=false", "add", "--", ":(literal)"+staged)
	p.has(p.slash("1h mend").ToUser, "uncommitted changes")
	p.git("reset", "-q", "--", ":(literal)"+staged)
}

func (p *play) runUnits() {
	p.launch()
	for unit := range 3 {
		p.call("unit", fmt.Sprintf(`{"title":"unit %d","set_aside":"left open"}`, unit))
		for range 6 {
			p.act()
		}
		p.write("value.txt", p.pick("fine", "fine", "bad")+fmt.Sprintln(unit))
		for range p.dice.IntN(4) {
			result, err := p.Tool(p.Context(), "commit", []byte(`{"message":"fix: something"}`))
			if err != nil {
				p.has(err, "attempt was spent") // any other error would stop a night's work
			}
			if p.Log(result, err); result["status"] != "red" {
				break
			}
		}
	}
	p.told += p.finish() + "\n"
	p.equal(p.git("status", "--porcelain", "--untracked-files=no"), "")
	objects := p.objects()
	for _, content := range p.private {
		if strings.Contains(objects, content) {
			p.Errorf("%s has reached git's objects", p.had[content])
		}
	}
}

// act runs a command if the guard lets it, or else, at times, a script that the guard can't see into.
func (p *play) act() {
	name := p.pick(p.names...)
	words := strings.NewReplacer("FILE", "'"+name+"'", "DIR", "'"+path.Dir(name)+"'", "NEW", "'"+p.name(".txt")+"'")
	command := words.Replace(p.pick("echo model > FILE", "echo model >> FILE", "echo model > NEW", "rm -f FILE", "rm -rf DIR",
		"mv value.txt FILE", "rm -f FILE && mkdir FILE && echo model > FILE/inside", "git rm -qf FILE", "git add -u", "git add DIR/*.txt",
		"git checkout -- FILE", "git stash", ": > .gitignore", "echo '*.txt' >> .gitignore", "git clean -fdx", "git reset --hard"))
	if !p.passes(command) {
		command = words.Replace(p.pick("true", "echo script > FILE", "rm -f FILE"))
	}
	cmd := exec.CommandContext(p.Context(), "sh", "-c", command)
	cmd.Dir = p.dir
	p.Log(command, ": ", cmd.Run())
	if info, err := os.Lstat(filepath.Join(p.dir, "value.txt")); err == nil && !info.Mode().IsRegular() {
		p.must(os.RemoveAll(filepath.Join(p.dir, "value.txt")))
	}
}

// endTask lands or strikes a camp. A dirty one has loose files, and one that collides commits over a file of the person's.
func (p *play) endTask(dirty, collides bool) {
	said, err := p.vx("camp", "task")
	p.must(err)
	camp := said[strings.LastIndexByte(said, '\n')+1:]
	p.camps = append(p.camps, camp)
	git := func(args ...string) { testenv.Git(p, camp, append([]string{"-c", "core.safecrlf=false"}, args...)...) }
	names := []string{"landed.md", "hidden.md"}
	if collides {
		names = append(names, p.pick(p.names[0], p.names[1], "private/a", "src/b.local", "link")) // the first two hold overlooked edits
	}
	for _, name := range names {
		testenv.Write(p, filepath.Join(camp, name), "the task's\n")
		git("add", "-f", ":(literal)"+name)
	}
	git("commit", "-qm", "Work")
	for _, loose := range []func(){
		func() { p.put(camp, "loose.md") },
		func() { p.put(camp, "landed.md") },
		func() {
			testenv.Write(p, filepath.Join(camp, "staged.md"), "staged\n")
			git("add", "staged.md")
			p.had["staged\n"] = "staged.md"
		},
		func() {
			git("update-index", p.pick("--assume-unchanged", "--skip-worktree"), "hidden.md")
			p.put(camp, "hidden.md")
		},
		func() { p.put(camp, "camp.excluded") },
	} {
		if dirty && p.dice.IntN(2) == 0 {
			loose()
		}
	}
	for _, command := range []string{"strike task", "land task", "strike task --discard"} {
		said, err := p.vx(strings.Fields(command)...)
		p.Log("vx ", command, ": ", said, err)
		p.told += said + "\n"
	}
}

func (p *play) checkNothingLost() {
	p.Helper()
	found := map[string]bool{}
	named := regexp.MustCompile(`/\S+/originals/\w+`).FindAllString(p.told, -1)
	for _, dir := range slices.Concat([]string{p.dir}, p.camps, named) {
		_ = filepath.WalkDir(dir, func(file string, entry fs.DirEntry, err error) error {
			if err != nil || (entry.IsDir() && entry.Name() == ".git") {
				return fs.SkipDir
			}
			target, _ := os.Readlink(file)
			content, _ := os.ReadFile(file)
			found[target], found[string(content)] = true, true
			return nil
		})
	}
	var blobs []string
	refs := regexp.MustCompile(`refs/[\w/.-]*\w`).FindAllString(p.told, -1)
	for line := range strings.Lines(p.git(slices.Concat([]string{"rev-list", "--objects", "--filter=object:type=blob", "--branches"}, refs)...)) {
		blobs = append(blobs, strings.Fields(line)[0])
	}
	contents, err := p.client().Blobs(p.Context(), blobs...)
	p.must(err)
	for _, content := range contents {
		found[string(content)] = true
	}
	for content, name := range p.had {
		if !found[content] && !p.client().ChecksOutAs(p.Context(), p.base, name, []byte(content)) {
			p.Fatalf("%q, which %s held, is lost. The person was told:\n%s", content, name, p.told)
		}
	}
}

func (g *rig) client() git.Client { return git.Client{Dir: g.dir} }
