package unattended

import (
	"path"
	"slices"
	"strings"

	"marchas/internal/shell"
	"marchas/internal/shell/program"
)

// written says which operands a program changes.
type written int

const (
	noOperand written = iota
	everyOperand
	allButFirst // the first is a mode or a script, unless the row's script option is given
	lastOperand // unless an output option names the place
	firstOperand
	currentFolder // unless an output option names the place
)

// writer is a row of where some programs write. The options are in the notation of [shell.Grammar].
type writer struct {
	names   string
	when    string // phrases, as in [action], of which one must match; "" for always
	writes  written
	outputs string // options whose value is written
	script  string // options that stand in for the first operand
	keeps   string // a phrase with which the operands' content stays; "..." for always
	options string // other options, where they take a value or have several spellings
}

var writers = [...]writer{
	{names: "tee mkfifo sponge", writes: everyOperand},
	{names: "touch mkdir", writes: everyOperand, keeps: "...", options: "-d|--date= -r|--reference= -t= -m|--mode=?"},
	{names: "chown chgrp chattr setfacl", writes: allButFirst, keeps: "...", script: "--reference= -m= -x="},
	{names: "chmod", writes: allButFirst, keeps: "...", script: "--reference= -x -w -r"},
	{names: "cp mv ln install", writes: lastOperand, outputs: "-t|--target-directory=", options: "-m|--mode= -o|--owner= -g|--group= -S|--suffix="},
	{names: "install", when: "-d", writes: everyOperand, options: "-d|--directory -m|--mode= -o|--owner= -g|--group="},
	{names: "rsync ditto", writes: lastOperand, options: "-e|--rsh= --exclude= --include= -f|--filter= --exclude-from="},
	{names: "sed gsed", when: "-i", writes: allButFirst, script: "-e|--expression= -f|--file=", options: "-i|--in-place=?"},
	{names: "perl ruby", when: "-i", writes: allButFirst, script: "-e= -E=", options: "-i=? -M= -I="},
	{names: "awk gawk", when: "-i", writes: allButFirst, script: "-f=", options: "-i= -v= -F="},
	{names: "yq", when: "-i", writes: allButFirst, options: "-i|--inplace|--in-place"},
	{names: "sd", writes: lastOperand},
	{names: "ed ex vi vim nano dos2unix unix2dos strip", writes: everyOperand, options: "-c="},
	{names: "gzip gunzip bzip2 bunzip2 xz unxz zstd", when: "*", writes: everyOperand, keeps: "-k|--keep"},
	{names: "zip ar", writes: firstOperand},
	{names: "tar gtar bsdtar", when: "-x, x*", writes: currentFolder, outputs: "-C|--directory=", options: "-x|--extract -f|--file="},
	{names: "tar gtar bsdtar", when: "-c|-r|-u", outputs: "-f|--file=", options: "-c|--create -r|--append -u|--update -C="},
	{names: "unzip", when: "*", writes: currentFolder, outputs: "-d="},
	{names: "patch", writes: currentFolder, outputs: "-d|--directory= -o|--output=", options: "-i|--input= -p="},
	{names: "patch", writes: firstOperand, options: "-i|--input= -p= -d= -o="},
	{names: "mktemp", writes: everyOperand, outputs: "-p|--tmpdir=", when: "-p, */*"},
	{names: "sort time shuf pandoc iconv", outputs: "-o|--output="},
	{names: "curl", outputs: "-o|--output= --output-dir= -D|--dump-header= -c|--cookie-jar=", options: program.CurlValues},
	{names: "curl", when: "-O", writes: currentFolder, outputs: "--output-dir=", options: "-O|--remote-name " + program.CurlValues},
	{names: "wget", when: "*", writes: currentFolder, outputs: "-O|--output-document= -P|--directory-prefix="},
	{names: "ssh-keygen", outputs: "-f=", options: "-t= -N= -C= -b=", when: "-t|-N"},
	{names: "cc c++ gcc g++ clang clang++ rustc ld swiftc", outputs: "-o= --out-dir=", options: "-I= -L= -l= -D= -W= -f= -m= -s= -i= -p=? -n=?"},
	{names: "go", outputs: "-o= -coverprofile= -cpuprofile= -memprofile="},
	{names: "go", when: "mod tidy|init|vendor|edit, get|generate|fmt|fix", writes: currentFolder},
	{names: "cargo", outputs: "--target-dir= --out-dir="},
	{names: "tsc esbuild vite webpack", outputs: "--outDir|--outdir= --outFile|--outfile= --output-path="},
	{names: "pip uv", when: "install, pip install", outputs: "-t|--target= --prefix= --root="},
	{names: "venv virtualenv", writes: everyOperand, options: "-p|--python="},
	{names: "npm pnpm yarn bun", when: "install|i|ci|add|remove|uninstall|update|init", writes: currentFolder, outputs: "--prefix|--cwd|--dir|-C="},
	{names: "make gmake ninja", writes: currentFolder, outputs: "-C|--directory="},
	{names: "cmake", outputs: "-B= --prefix=", options: "-D= -G= -S="},
	{names: "gofmt goimports gofumpt shfmt prettier", when: "-w", writes: everyOperand, options: "-w|--write -r= --config="},
	{names: "eslint ruff biome clang-format", when: "--fix|--write|-i, format", writes: everyOperand, options: "-c|--config="},
	{names: "black isort rustfmt", writes: everyOperand, options: "--config= --config-path="},
}

// writer judges the files that a program makes, changes or deletes.
func (j *judge) writer(name string, argv []shell.Word) {
	if asksForHelp(argv) {
		return
	}
	j.irregularWriter(name, argv)
	for i := range writers {
		row := &writers[i]
		if !shell.Among(name, row.names) {
			continue
		}
		args := shell.Grammar{Options: row.outputs + " " + row.script + " " + row.options, SingleDash: name == "go", Exact: true}.Parse(argv)
		if (row.when != "" && !says(row.when, texts(args.Operands), args)) || printsInstead(name, args) {
			continue
		}
		judge := j.write
		if row.keeps != "" && says(row.keeps, texts(args.Operands), args) {
			judge = j.mark
		}
		for _, target := range row.targets(args) {
			j.each(target, judge)
		}
	}
	if name == "ln" {
		j.noteLink(argv)
	}
}

func printsInstead(name string, args shell.Args) bool {
	switch {
	case args.Has("--check", "--dry-run"):
		return true
	case name == "sd":
		return len(args.Operands) < 3
	}
	return shell.Among(name, "gzip gunzip bzip2 bunzip2 xz unxz zstd unzip") && args.Has("-c", "--stdout", "-l", "-t", "-p")
}

func (row *writer) targets(args shell.Args) []shell.Word {
	valuesOf := func(options string) (values []shell.Word) {
		for _, option := range args.Options {
			if option.Listed() && shell.Among(option.Entry, options) {
				values = append(values, option.Value)
			}
		}
		return values
	}
	outputs, operands := valuesOf(row.outputs), args.Operands
	if len(operands) > 0 && operands[0].Is("") { // BSD's sed -i ''
		operands = operands[1:]
	}
	switch {
	case row.writes == currentFolder && outputs == nil:
		return []shell.Word{shell.Lit(".")}
	case len(operands) == 0:
	case row.writes == everyOperand || (row.writes == allButFirst && valuesOf(row.script) != nil):
		return append(outputs, operands...)
	case row.writes == allButFirst:
		return append(outputs, operands[1:]...)
	case row.writes == firstOperand:
		return append(outputs, operands[0])
	case row.writes == lastOperand && outputs == nil && len(operands) == 1 && !operands[0].Many:
		return []shell.Word{shell.Lit(".")}
	case row.writes == lastOperand && outputs == nil:
		return operands[len(operands)-1:]
	}
	return outputs
}

// irregularWriter covers deleting, and the programs whose arguments fit no row.
func (j *judge) irregularWriter(name string, argv []shell.Word) {
	switch name {
	case "rm", "unlink", "rmdir", "trash", "trash-put", "rimraf":
		args := shell.Grammar{Options: "-r|-R|--recursive"}.Parse(argv)
		recursive := args.Has("-r") || shell.Among(name, "trash trash-put rimraf")
		for _, operand := range args.Operands {
			j.each(operand, func(name string) { j.removeFound(name, recursive) })
		}
	case "truncate":
		for _, operand := range (shell.Grammar{Options: "-s|--size= -r|--reference="}).Parse(argv).Operands {
			j.each(operand, j.empty)
		}
	case "mv", "cp", "ln", "install":
		args := shell.Grammar{Options: "-t|--target-directory= -S|--suffix= -m|--mode="}.Parse(argv)
		sources := slices.Concat(args.Operands, args.Values("-t"))
		if len(sources) < 2 {
			if name == "mv" { // one word may be many
				j.displaceAll(sources)
			}
			return
		}
		sources, target := sources[:len(sources)-1], sources[len(sources)-1]
		if target.Is("/dev/null") && name == "mv" {
			j.irregularWriter("rm", sources)
		} else if sources[0].Is("/dev/null") {
			j.each(target, j.empty)
		}
		if j.land(sources, target); name == "mv" {
			j.displaceAll(sources)
		}
	case "rename", "gzip", "zip":
		args := shell.Grammar{Options: "-r|--recursive -m|--move -k|--keep -c|--stdout"}.Parse(argv)
		switch {
		case len(args.Operands) == 0:
		case name == "rename" && !args.Has("-n"), name == "zip" && args.Has("-m"):
			j.displaceAll(args.Operands[1:])
		case name == "gzip" && args.Has("-r") && !args.Has("-k", "-c"):
			j.displaceAll(args.Operands)
		}
	case "find", "gfind":
		if slices.ContainsFunc(shell.FindPrimaries(argv), func(word shell.Word) bool { return word.Is("-delete") }) {
			for _, name := range j.foundBy(argv, 0) {
				j.removeFound(name, false)
			}
		}
	case "rsync":
		operands := shell.Grammar{Options: "-e|--rsh= --exclude= --include= -f|--filter="}.Parse(argv).Operands
		if len(operands) < 2 || isDryRun(argv) {
			return
		}
		sources, last := operands[:len(operands)-1], operands[len(operands)-1]
		if j.land(sources, last); slices.Contains(texts(argv), "--remove-source-files") {
			j.displaceAll(sources)
		}
		if isRemote(last.Text) {
			j.grant(sendsData)
		} else if slices.ContainsFunc(argv, func(word shell.Word) bool { return strings.HasPrefix(word.Text, "--del") }) {
			j.each(last, func(name string) { j.remove(name+"/*", true) })
		}
	case "tar", "gtar", "bsdtar": // the old form: tar czf FILE
		if len(argv) > 1 && strings.HasPrefix(argv[0].Text, "c") && strings.Contains(argv[0].Text, "f") {
			j.each(argv[1], j.write)
		}
		if args := (shell.Grammar{Options: "-f|--file= -C="}).Parse(argv); args.Has("--remove-files") {
			j.displaceAll(args.Operands)
		}
	case "dd", "make", "gmake":
		for _, word := range argv {
			if key, _, ok := strings.Cut(word.Prefix, "="); ok && shell.Among(key, "of DESTDIR PREFIX") {
				value := word.From(len(key) + 1)
				_, value.Source, _ = strings.Cut(word.Source, "=")
				j.each(value, j.write)
			}
		}
	}
}

// removeFound is remove for a path that find may have listed. With no test of names,
// find lists all that is in a folder, and deleting that is rm -r of its content.
func (j *judge) removeFound(name string, recursive bool) {
	j.remove(name, recursive)
	if folder, everything := strings.CutSuffix(name, "/"+anyDepth+"/*"); everything {
		j.remove(folder+"/*", true)
	}
}

func (j *judge) displaceAll(sources []shell.Word) {
	for _, source := range sources {
		j.each(source, func(name string) { j.displace(name) })
	}
}

func isRemote(operand string) bool {
	host, _, found := strings.Cut(operand, ":")
	return found && !strings.Contains(host, "/")
}

// noteLink lets later parts of the line be judged by where a new link leads.
func (j *judge) noteLink(argv []shell.Word) {
	operands := shell.Grammar{}.Parse(argv).Operands
	if len(operands) == 2 && operands[0].Kind == shell.Literal && operands[1].Kind == shell.Literal && j.dir != "" &&
		!shell.Among(path.Base(operands[1].Text), ". ..") && !strings.HasSuffix(operands[1].Text, "/") {
		j.links[j.entry(under(j.dir, operands[1].Text))] = operands[0].Text
	}
}
