package unattended

import (
	"path"
	"slices"
	"strings"

	"marchas/internal/shell"
)

// scriptFile judges the file that python or php is given as a program of that name: manage.py, artisan.
func (j *judge) scriptFile(c *shell.Command, args []shell.Word, depth int) {
	own := shell.Grammar{Options: "-X= -W= -d=", InOrder: true, Exact: true}.Parse(args)
	if len(own.Operands) > 0 && own.Operands[0].Kind == shell.Literal && !own.Has("-c", "-r", "-m") {
		j.command(c, own.Operands, depth+1)
	}
}

const taskRunners = "make gmake just task mage rake rails gradle gradlew mvn mvnw sbt invoke nox turbo nx fastlane lein bazel bazelisk " +
	"npm pnpm yarn bun composer deno python node tsx ruby mise poe"

// taskRunner judges a project's own tasks by their names, since their text is not on the line.
func (j *judge) taskRunner(name string, argv []shell.Word) {
	if !shell.Among(name, taskRunners) || asksForHelp(argv) || isDryRun(argv) {
		return
	}
	args := shell.Grammar{Options: "-C|--directory|--dir|--cwd|--prefix= -f|--file= --filter= -w|--workspace= -x= -pl= --tests=", Exact: true}.Parse(argv)
	tasks := texts(args.Operands[:len(args.Operands)-args.AfterDashes])
	switch {
	case len(tasks) == 0:
		return
	case shell.Among(name, "python node tsx ruby"):
		isProduct := shell.Among(strings.Split(path.Clean(tasks[0]), "/")[0], "src lib app dist") // rather than one of the project's chores
		if !isProduct && !args.Has("-m", "-c", "-e", "-p", "--test", "--check") {
			j.task(path.Base(tasks[0]))
		}
		return
	case shell.Among(name, "npm pnpm yarn bun composer deno just rails nx mise poe"): // what follows the task is its arguments
		if tasks[0] == "workspace" && len(tasks) > 2 {
			tasks = tasks[2:]
		}
		if shell.Among(tasks[0], "run run-script task") && len(tasks) > 1 {
			tasks = tasks[1:]
		}
		tasks = tasks[:1]
	case shell.Among(name, "bazel bazelisk"): // only the target that is run does anything
		if tasks[0] != "run" || len(tasks) < 2 {
			return
		}
		tasks = []string{tasks[1][strings.LastIndexAny(tasks[1], ":/")+1:]}
	case shell.Among(name, "gradle gradlew"): // what comes before a colon is a project
		for i, task := range tasks {
			tasks[i] = task[strings.LastIndexByte(task, ':')+1:]
		}
	case shell.Among(name, "make gmake"):
		if args.Has("-n", "--just-print") {
			return
		}
		redirected := slices.ContainsFunc(tasks, func(task string) bool {
			return strings.HasPrefix(task, "DESTDIR=") || strings.HasPrefix(task, "PREFIX=")
		})
		if !redirected && slices.ContainsFunc(tasks, func(task string) bool { return shell.Among(task, "install uninstall") }) {
			j.grant("may install outside the working tree; set DESTDIR or PREFIX")
		}
	}
	for _, task := range tasks {
		if !strings.Contains(task, "=") {
			j.task(task)
		}
	}
}

// task judges a task or a script by its name: deploy:prod, release.sh, db:drop.
func (j *judge) task(name string) {
	parts := nameWords(name)
	has := func(list string) bool {
		return slices.ContainsFunc(parts, func(part string) bool { return shell.Among(part, list) })
	}
	switch {
	case len(parts) == 0 || has("test tests spec check lint validate verify dry notes changelog mock"):
	case resetsDatabase(parts):
		j.grant(dropsSchema)
	case has("local"):
	case parts[0] == "jib" && !has("docker tar"):
		j.grant(publishes)
	case len(parts) > 1 && parts[len(parts)-1] == "build" && !has("and deploy publish"):
	case shell.Among(parts[0], "build assemble compile bundle package generate gen") && !has("and"):
	case has("deploy redeploy rollout"):
		j.grant("looks like a deployment")
	case has("publish") || shell.Among(parts[0], "release ship upload push") || (has("push") && has("docker image images")):
		j.grant("looks like a release")
	}
}

// nameWords is words for a name that may be in camel case.
func nameWords(name string) []string {
	var spaced strings.Builder
	for i := range len(name) {
		if i > 0 && name[i] >= 'A' && name[i] <= 'Z' && name[i-1] >= 'a' && name[i-1] <= 'z' {
			spaced.WriteByte(' ')
		}
		spaced.WriteByte(name[i])
	}
	return words(spaced.String())
}
