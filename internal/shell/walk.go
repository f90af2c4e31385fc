package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// walker visits a syntax tree once and fills a Script.
type walker struct {
	scope
	script    *Script
	vars      *variables
	sure      map[certainty]bool
	sureOrder []certainty
	shells    int
	mayFail   bool // an expansion or assignment since this was cleared can end in an error
	listens   bool // the line may use what a command prints as words
	depth     int
	budget    int // bytes that expansions and nested scripts may still take
	err       error
}

// scope is what a subshell or a wrapper changes for the commands inside it.
type scope struct {
	source   string
	lang     syntax.LangVariant
	shell    int // which shell process or function body this is
	process  int // which shell process
	via      *Command
	reach    Reach
	dir      Word
	input    *value // what arrives on standard input; nil if the line gives none
	stdin    *Word
	params   []Word // $0, $1, ...
	anyParam value
	hole     *pasted
}

func newWalker(line string, vars *variables) *walker {
	return &walker{
		scope: scope{source: line, lang: bash, dir: Lit(".")}, script: &Script{}, vars: vars, budget: 4*len(line) + 1<<18,
		listens: strings.ContainsAny(line, "$`") || strings.Contains(line, "xargs") || strings.Contains(line, "read") || strings.Contains(line, "mapfile"),
	}
}

func (w *walker) text(node syntax.Node) string { return w.between(node.Pos(), node.End()) }

func (w *walker) between(from, to syntax.Pos) string {
	end := min(int(to.Offset()), len(w.source))
	return w.source[min(int(from.Offset()), end):end]
}

func (w *walker) opaque(source, why string) {
	w.script.Opaque = append(w.script.Opaque, Opaque{source, why, w.reach})
}

func (w *walker) spend(bytes int) bool {
	if w.budget -= bytes; w.budget < 0 && w.err == nil {
		w.err = errTooComplex
	}
	return w.err == nil
}

// nested runs visit one level deeper, unless that is past the limit.
func (w *walker) nested(visit func()) {
	if w.depth++; w.depth > MaxDepth && w.err == nil {
		w.err = errTooDeep
	}
	if w.err == nil {
		visit()
	}
	w.depth--
}

// branch visits code that may not run.
func (w *walker) branch(visit func()) {
	defer w.forget(len(w.sureOrder))
	w.nested(visit)
}

// apart visits code whose changes to the shell do not last.
func (w *walker) apart(visit func()) {
	outer, sure := w.scope, len(w.sureOrder)
	visit()
	w.scope = outer
	w.forget(sure)
}

// subshell visits statements in a shell of their own and returns their output.
func (w *walker) subshell(list []*syntax.Stmt) value {
	output, mayFail := anything(), w.mayFail
	w.apart(func() { w.nested(func() { output = w.stmts(list) }) })
	w.mayFail = mayFail
	return output
}

// lines visits a whole script. After some errors, such as $((1/0)), bash drops
// the rest of the line and goes on with the next, so what a line sets is only
// sure on later ones if nothing before it could fail.
func (w *walker) lines(file *syntax.File) {
	defer func(outer bool) { w.mayFail = outer }(w.mayFail)
	w.comments(file)
	w.mayFail = false
	sure := len(w.sureOrder)
	for i, stmt := range file.Stmts {
		if i > 0 && strings.Contains(w.between(file.Stmts[i-1].End(), stmt.Pos()), "\n") {
			w.forget(sure)
			w.mayFail = false
		}
		w.stmt(stmt)
		if w.mayFail = w.mayFail || !onlySets(stmt); !w.mayFail {
			sure = len(w.sureOrder)
		}
	}
}

func onlySets(stmt *syntax.Stmt) bool {
	switch cmd := stmt.Cmd.(type) {
	case *syntax.CallExpr:
		return len(cmd.Args) == 0
	case *syntax.FuncDecl, *syntax.DeclClause:
		return true
	}
	return false
}

// stmts visits a list and, like the other visitors, returns what it prints.
func (w *walker) stmts(list []*syntax.Stmt) value {
	output := anything()
	for _, stmt := range list {
		output = w.stmt(stmt)
	}
	if len(list) > 1 {
		return anything()
	}
	return output
}

func (w *walker) stmt(stmt *syntax.Stmt) (output value) {
	if w.err != nil {
		return anything()
	}
	if stmt.Background {
		w.apart(func() { output = w.redirected(stmt) })
		return output
	}
	return w.redirected(stmt)
}

// comments guards against the two kinds that the parser and bash read
// differently: one that ends in a backslash, and one that touches a word.
func (w *walker) comments(file *syntax.File) {
	if !strings.Contains(w.source, "#") {
		return
	}
	syntax.Walk(file, func(node syntax.Node) bool {
		comment, ok := node.(*syntax.Comment)
		if !ok {
			return true
		}
		before := strings.TrimSuffix(w.between(syntax.Pos{}, comment.Pos()), "\\\n")
		if strings.HasSuffix(comment.Text, "\\\n") {
			w.opaque("#"+comment.Text, "is a comment that ends in a backslash")
		} else if before != "" && !only(before[len(before)-1:], blanks+";") {
			w.opaque("#"+comment.Text, "needs a space before it to be a comment")
		}
		return true
	})
}

func (w *walker) redirected(stmt *syntax.Stmt) value {
	if len(stmt.Redirs) == 0 {
		return w.command(stmt.Cmd)
	}
	input, stdin, sure := w.input, w.stdin, len(w.sureOrder)
	mixed := false
	for _, redirect := range stmt.Redirs {
		mixed = w.redirect(redirect) || mixed
	}
	output := w.command(stmt.Cmd)
	w.input, w.stdin = input, stdin
	w.forget(sure) // a redirection that fails skips the command
	if mixed {
		return anything()
	}
	return output
}

func (w *walker) command(cmd syntax.Command) value {
	switch cmd := cmd.(type) {
	case nil:
	case *syntax.CallExpr:
		return w.call(cmd)
	case *syntax.BinaryCmd:
		if isPipe(cmd.Op) {
			return w.pipeline(cmd)
		}
		return w.andOr(cmd)
	case *syntax.Subshell:
		return w.subshell(cmd.Stmts)
	case *syntax.Block:
		w.nested(func() { w.stmts(cmd.Stmts) })
	case *syntax.IfClause:
		w.branch(func() {
			for ; cmd != nil; cmd = cmd.Else {
				w.stmts(cmd.Cond)
				sure := len(w.sureOrder)
				w.stmts(cmd.Then)
				w.forget(sure)
			}
		})
	case *syntax.WhileClause:
		w.branch(func() { w.stmts(cmd.Cond); w.stmts(cmd.Do) })
	case *syntax.ForClause:
		w.branch(func() { w.loopHead(cmd); w.stmts(cmd.Do) })
	case *syntax.CaseClause:
		w.caseClause(cmd)
	case *syntax.FuncDecl:
		w.function(cmd)
	case *syntax.DeclClause:
		w.declaration(cmd)
	case *syntax.TestClause:
		w.test(cmd.X)
	case *syntax.ArithmCmd:
		w.arithmetic(cmd.X)
	case *syntax.LetClause:
		for _, expr := range cmd.Exprs {
			w.arithmetic(expr)
		}
	case *syntax.TimeClause:
		if cmd.Stmt != nil {
			w.nested(func() { w.stmt(cmd.Stmt) })
		}
	case *syntax.CoprocClause:
		w.opaque(w.text(cmd), "starts a coprocess")
		w.subshell([]*syntax.Stmt{cmd.Stmt})
	default:
		w.opaque(w.text(cmd), "is not bash")
	}
	return anything()
}
