package unattended

import (
	"path"
	"slices"
	"strings"

	"marchas/internal/shell"
)

// runnerValues are the options with a value that come before what a runner starts.
const runnerValues = "-p|--package= --from= --with= --python= --filter= -F= -C|--dir|--cwd|--prefix|--directory= -w|--workspace= " +
	"--project= --group= --extra= --env-file= -e= -n|--name= -X= -W="

// plainRunners start the command in their operands.
const plainRunners = "npx bunx pnpx uvx dotenv strace ltrace xvfb-run parallel"

// started returns the command that a package runner starts, or nil.
func started(name string, argv []shell.Word) []shell.Word {
	operandsOf := func(argv []shell.Word) []shell.Word {
		return shell.Grammar{Options: runnerValues, InOrder: true, Exact: true}.Parse(argv).Operands
	}
	if !shell.Among(name, plainRunners+" python php npm pnpm yarn bun uv poetry pipenv pdm hatch rye pipx conda bundle composer mise doppler op cross-env") {
		return nil
	}
	operands := operandsOf(argv)
	if len(operands) == 0 || operands[0].Kind != shell.Literal {
		return nil
	}
	switch verb := operands[0].Text; {
	case name == "cross-env":
		at := slices.IndexFunc(operands, func(word shell.Word) bool { return !strings.Contains(word.Text, "=") })
		return operands[max(at, 0):]
	case shell.Among(name, plainRunners):
		return operands
	case shell.Among(name, "python php"): // a module, or a script such as manage.py
		if slices.ContainsFunc(argv[:len(argv)-len(operands)], func(word shell.Word) bool { return shell.Among(word.Text, "-c -r") }) {
			return nil
		}
		return operands
	case shell.Among(verb, "exec dlx x") || verb == "run" && !shell.Among(name, "npm pnpm yarn bun"):
		if inner := operandsOf(operands[1:]); len(inner) > 0 && inner[0].Kind == shell.Literal {
			return inner
		}
	case shell.Among(name, "pnpm yarn") && !shell.Among(verb, "install add remove rm link patch unlink"): // they run a package's binary by name
		return operands
	}
	return nil
}

// taskRunner judges a project's own tasks by their names, since their text is not on the line.
func (j *judge) taskRunner(name string, argv []shell.Word) {
	if !shell.Among(name, "make gmake just task mage rake rails gradle gradlew mvn mvnw sbt invoke nox turbo nx fastlane lein bazel bazelisk "+
		"npm pnpm yarn bun composer deno python node tsx ruby") || asksForHelp(argv) || isDryRun(argv) {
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
	case shell.Among(name, "npm pnpm yarn bun composer deno just rails nx"): // what follows the task is its arguments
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
	case len(parts) == 0 || has("test tests spec check lint validate verify dry local notes changelog mock"):
	case parts[0] == "jib" && !has("docker tar"):
		j.grant(publishes)
	case len(parts) > 1 && parts[len(parts)-1] == "build" && !has("and deploy publish"):
	case shell.Among(parts[0], "build assemble compile bundle package generate gen") && !has("and"):
	case has("deploy redeploy rollout"):
		j.grant("looks like a deployment")
	case has("publish") || shell.Among(parts[0], "release ship upload push") || has("push") && has("docker image images"):
		j.grant("looks like a release")
	case has("db database schema") && has("drop reset wipe purge truncate nuke destroy rollback") || has("db") && has("schema") && has("load"):
		j.grant(dropsSchema)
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
