package shell

import (
	"slices"
	"strings"
)

// Reach says what stands between the line and something that it does.
type Reach uint8

// The reaches, from near to far.
const (
	Direct    Reach = iota // nothing, or wrappers that only pass it on, such as env
	Launched               // a launcher, such as uv run, which does work of its own too
	Contained              // a container, where paths do not name this machine's files
)

// launcher describes a program that prepares an environment and runs a command in it. Unlike
// a [wrapper] it has too many options to list, so one that is not listed is taken for a flag.
type launcher struct {
	names   string
	verbs   string // the subcommands that launch, separated by commas; "" if it has none
	except  string // its other subcommands, which are not commands to run
	options string // those that take a value
	skip    int    // operands of its own before the command
	after   string // the command follows the first of these words, wherever that stands
	script  string // options whose value is a script for the shell
	joins   bool   // its operands are joined into a script for the shell
	chdir   string // options that name the command's folder
	assigns bool   // it takes NAME=VALUE before the command
	reach   Reach  // Launched unless it is set

	scriptOnly bool // its operands are its own, and its options may follow them
}

const (
	nodeOptions = "-p|--package= -F|--filter= -w|--workspace= -C|--dir|--cwd|--prefix= --registry= --loglevel= --reporter="
	uvOptions   = "--from= -w|--with= --with-editable= --with-requirements= -p|--python= --project= --directory= --package= --group= " +
		"--only-group= --no-group= --extra= --env-file= --index= --index-url= --cache-dir= --config-file= --color="
	containerOptions = "-e|--env= --env-file= -v|--volume= --mount= -w|--workdir= -u|--user= -p|--publish|--project-name= --name= " +
		"--network|--net= --platform= --entrypoint= -l|--label= -f|--file= --profile= --project-directory= --context= -H|--host= " +
		"-m|--memory= --cpus= --gpus= --add-host= --cap-add= --device= --pull= --index= --tmpfs= --security-opt="
	// pnpm and yarn run a package's program by its name, unless that is one of these.
	packageSubcommands = "add audit bin cache config create dedupe deploy dlx env exec explain fetch get global help i import info init install " +
		"la licenses link list ll login logout ls npm outdated pack patch plugin prune publish rebuild remove rm root run set setup start store " +
		"t test un uninstall unlink unplug up update upgrade version versions view watch why workspace workspaces"
)

// launchers are tried in order, and the first that finds a command counts.
var launchers = [...]launcher{
	{names: "npx pnpx bunx", options: nodeOptions, script: "-c|--call="},
	{names: "npm pnpm yarn bun", verbs: "exec, dlx, x", options: nodeOptions, script: "--call=", chdir: "-C"},
	{names: "yarn", verbs: "workspace", except: packageSubcommands, skip: 1},
	{names: "pnpm yarn", except: packageSubcommands, options: nodeOptions, chdir: "-C"},
	{names: "cross-env", assigns: true},
	{names: "uv", verbs: "run, tool run", options: uvOptions, chdir: "--directory"},
	{names: "uvx", options: uvOptions, chdir: "--directory"},
	{names: "poetry pipenv pdm hatch rye pipx pixi", verbs: "run", options: "-C|--directory= -P|--project= -e|--env|--environment= --spec= --python="},
	{names: "conda mamba micromamba", verbs: "run", options: "-n|--name= -p|--prefix= --cwd=", chdir: "--cwd"},
	{names: "bundle composer rbenv pyenv nodenv asdf fnm opam stack cabal", verbs: "exec", options: "--using="},
	{names: "rustup", verbs: "run", skip: 1},
	{names: "volta devbox", verbs: "run", options: "--node= --npm= --yarn= -c|--config="},
	{names: "mise", verbs: "exec, x", after: "--"},
	{names: "direnv", verbs: "exec", skip: 1},
	{names: "nix", verbs: "develop, shell", after: "-c --command"},
	{names: "nix-shell", script: "--run|--command=", scriptOnly: true},
	{names: "dotenv dotenvx doppler op infisical", verbs: "run", options: "-e|--env= -f|--file|--env-file= -p|--project= -c|--config=", script: "--command="},
	{names: "dotenv env-cmd", except: "get list set unset", options: "-e= -f|--file= -v= -c="},
	{names: "aws-vault chamber", verbs: "exec", skip: 1, options: "-d|--duration= --region= --backend= -t|--mfa-token="},
	{names: "strace ltrace valgrind xvfb-run", options: "-o|--output= -e= -p= -s|--server-args= -n|--server-num="},
	{names: "parallel", options: "-j|--jobs= -n= -I="},
	{names: "rtk", verbs: "test, err, summary, run", script: "-c|--command=", joins: true},
	{names: "rtk", verbs: "proxy"},
	{names: "rtk", except: RtkOwn},
	{names: "docker podman nerdctl", verbs: "exec, run, container exec, container run, compose exec, compose run", options: containerOptions, skip: 1, reach: Contained},
	{names: "docker-compose podman-compose", verbs: "exec, run", options: containerOptions, skip: 1, reach: Contained},
	{names: "kubectl oc", verbs: "exec", options: "-n|--namespace= --context=", after: "--", reach: Contained},
}

// RtkOwn lists the subcommands of rtk that are not programs whose output it shortens.
const RtkOwn = "read smart json deps env log gain cc-economics discover session help init config learn lint format hook rewrite verify trust " +
	"test err summary run proxy"

// launch records what c runs if it is a launcher.
func (w *walker) launch(c *Command, name string) {
	if strings.TrimRight(name, "0123456789.") == "python" {
		w.apart(func() { w.pythonModule(c) })
		return
	}
	for i := range launchers {
		if row := &launchers[i]; Among(name, row.names) && !c.Wraps {
			w.apart(func() { w.launchBy(c, row) })
		}
	}
}

// pythonModule takes python -m pytest for a way to run pytest.
func (w *walker) pythonModule(c *Command) {
	args := c.Args()
	at := slices.IndexFunc(args, func(word Word) bool { return word.Is("-m") })
	if at < 0 {
		return
	}
	if before := (Grammar{Options: "-X= -W="}).Parse(args[:at]); len(before.Operands) == 0 {
		w.reach = max(w.reach, Launched)
		w.runNamed(c, args[at+1:], nil)
	}
}

func (w *walker) launchBy(c *Command, row *launcher) {
	own, ok := row.afterVerb(c.Args())
	if !ok || !w.spend(len(own.Operands)) {
		return
	}
	w.reach = max(w.reach, row.reach, Launched)
	for _, dir := range own.Values(row.chdir) {
		w.moveTo(dir)
	}
	if script, ok := row.scriptIn(own); ok {
		if script.Kind == Literal {
			w.newShell()
			w.runScript(c, script, bash)
		}
		return
	}
	words := row.commandIn(own)
	var assigns []Assign
	if row.assigns {
		assigns, words = w.leadingAssigns(words)
	}
	w.runNamed(c, words, assigns)
}

// runNamed is runInside, if the line shows which program the words start with.
func (w *walker) runNamed(c *Command, words []Word, assigns []Assign) {
	if len(words) > 0 && (words[0].Kind == Literal || words[0].Values != nil) {
		w.runInside(c, words, assigns)
	}
}

func (l *launcher) grammar() Grammar {
	return Grammar{Options: l.script + " " + l.options, InOrder: !l.scriptOnly, Exact: true}
}

// afterVerb returns the launcher's options and the words after them, if it is given one of its verbs.
func (l *launcher) afterVerb(words []Word) (Args, bool) {
phrases:
	for phrase := range strings.SplitSeq(l.verbs, ",") {
		own := l.grammar().Parse(words)
		for verb := range strings.FieldsSeq(phrase) {
			if len(own.Operands) == 0 || !own.Operands[0].Is(verb) {
				continue phrases
			}
			if l.after != "" { // that word may look like an option, or end them
				return Args{Operands: own.Operands[1:]}, true
			}
			own = l.past(own)
		}
		return own, true
	}
	return Args{}, false
}

// past drops the first operand, and reads the options that follow it.
func (l *launcher) past(own Args) Args {
	next := l.grammar().Parse(own.Operands[1:])
	next.Options = append(own.Options, next.Options...)
	return next
}

func (l *launcher) scriptIn(own Args) (Word, bool) {
	for _, option := range own.Options {
		if option.Listed() && option.Entry == l.script {
			return option.Value, true
		}
	}
	if l.joins {
		return joined(own.Operands), true
	}
	return Word{}, false
}

func (l *launcher) commandIn(own Args) []Word {
	if l.after != "" {
		at := slices.IndexFunc(own.Operands, func(word Word) bool { return Among(word.Text, l.after) })
		if at < 0 {
			return nil
		}
		return own.Operands[at+1:]
	}
	for range l.skip {
		if len(own.Operands) > 0 {
			own = l.past(own)
		}
	}
	if len(own.Operands) == 0 || l.scriptOnly || Among(own.Operands[0].Text, l.except) {
		return nil
	}
	return own.Operands
}
