package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

func isPipe(op syntax.BinCmdOperator) bool { return op == syntax.Pipe || op == syntax.PipeAll }

// links flattens a chain of pipes, or of && and ||, whose length is no nesting.
func links(last *syntax.BinaryCmd) []*syntax.BinaryCmd {
	chain := []*syntax.BinaryCmd{last}
	for {
		left := chain[len(chain)-1].X
		link, ok := left.Cmd.(*syntax.BinaryCmd)
		if !ok || isPipe(link.Op) != isPipe(last.Op) || len(left.Redirs) > 0 {
			slices.Reverse(chain)
			return chain
		}
		chain = append(chain, link)
	}
}

func (w *walker) pipeline(cmd *syntax.BinaryCmd) (output value) {
	chain := links(cmd)
	w.apart(func() { output = w.stmt(chain[0].X) })
	for _, link := range chain {
		input := output
		if link.Op == syntax.PipeAll {
			input = anything()
		}
		w.apart(func() {
			w.input, w.stdin = &input, nil
			output = w.stmt(link.Y)
		})
	}
	return output
}

func (w *walker) andOr(cmd *syntax.BinaryCmd) value {
	chain := links(cmd)
	output := w.stmt(chain[0].X)
	sure := len(w.sureOrder)
	for _, link := range chain {
		if link.Op == syntax.OrStmt {
			w.forget(sure)
		}
		output = output.or(w.stmt(link.Y)).list()
		if link.Op == syntax.OrStmt {
			w.forget(sure)
		}
	}
	w.forget(sure)
	return output
}

func (w *walker) loopHead(cmd *syntax.ForClause) {
	switch loop := cmd.Loop.(type) {
	case *syntax.CStyleLoop:
		w.arithmetic(loop.Init)
		w.arithmetic(loop.Cond)
		w.arithmetic(loop.Post)
	case *syntax.WordIter:
		item := w.positional("@")
		if loop.InPos.IsValid() {
			words := w.words(loop.Items)
			if item = anyOf(words); len(words) == 1 && listsKeys(words[0].Source) {
				item = w.keys()
			}
		}
		if cmd.Select {
			item = item.orEmpty()
		}
		w.assign(loop.Name.Value, item, "for "+w.text(loop))
		w.makeSure(loop.Name.Value)
	}
}

// listsKeys reports whether a word is typed as "${!name[@]}".
func listsKeys(source string) bool {
	name, starts := strings.CutPrefix(source, `"${!`)
	name, ends := strings.CutSuffix(name, `[@]}"`)
	return starts && ends && isName(name)
}

// anyOf returns what holds for each argument that the words become.
func anyOf(words []Word) value {
	if len(words) == 0 {
		return exactly("")
	}
	v := words[0].value()
	for _, word := range words[1:] {
		v = v.or(word.value())
	}
	return v
}

func (w *walker) caseClause(cmd *syntax.CaseClause) {
	w.single(cmd.Word)
	for _, item := range cmd.Items {
		w.branch(func() {
			for _, pattern := range item.Patterns {
				w.single(pattern)
			}
			w.stmts(item.Stmts)
		})
	}
}

func (w *walker) function(cmd *syntax.FuncDecl) {
	if cmd.Name == nil {
		w.opaque(w.text(cmd), "is not bash")
		return
	}
	name := cmd.Name.Value
	w.script.Functions = append(w.script.Functions, name)
	w.vars.add(name+"()", anything())
	defer func(outer bool) { w.mayFail = outer }(w.mayFail)
	w.apart(func() {
		process := w.process
		w.newShell()
		w.process = process
		unknown := anything()
		w.input, w.stdin = &unknown, nil
		w.stmt(cmd.Body)
	})
	w.makeSure(name + "()")
}

// newShell starts a scope in which nothing is sure to be set.
func (w *walker) newShell() {
	w.shells++
	w.shell, w.process, w.params = w.shells, w.shells, nil
}
