package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Bash evaluates the text of an operand as an expression, and runs the command
// in one such as a[$(command)].
const evaluatesText = "is used as a number but may hold other text, which bash would evaluate as code"

func (w *walker) arithmetic(expr syntax.ArithmExpr) {
	w.mayFail = w.mayFail || expr != nil
	// A long sum leans left and a chain of conditions right; neither is nesting.
	for todo := []syntax.ArithmExpr{expr}; len(todo) > 0; {
		expr, todo = todo[len(todo)-1], todo[:len(todo)-1]
		switch expr := expr.(type) {
		case *syntax.BinaryArithm:
			todo = append(todo, expr.Y)
			if !assigns(expr.Op) || !w.assignNumber(expr.X) || expr.Op != syntax.Assgn {
				todo = append(todo, expr.X)
			}
		case *syntax.UnaryArithm:
			if expr.Op == syntax.Inc || expr.Op == syntax.Dec {
				w.assignNumber(expr.X)
			}
			todo = append(todo, expr.X)
		case *syntax.ParenArithm:
			w.nested(func() { w.arithmetic(expr.X) })
		case *syntax.Word:
			w.numeric(expr)
		}
	}
}

func assigns(op syntax.BinAritOperator) bool {
	return strings.HasSuffix(op.String(), "=") && !Among(op.String(), "== != <= >=")
}

// assignNumber records an assignment and reports whether it is to a plain name.
func (w *walker) assignNumber(target syntax.ArithmExpr) bool {
	word, ok := target.(*syntax.Word)
	if !ok {
		return false
	}
	if name := word.Lit(); isName(name) {
		w.assign(name, number(), name)
		return true
	}
	if element, ok := word.Parts[0].(*syntax.ParamExp); ok && element.Param != nil {
		w.assign(element.Param.Value, number(), w.text(word))
	}
	return false
}

// numeric visits a word that bash evaluates as arithmetic.
func (w *walker) numeric(word *syntax.Word) {
	v, inherited := w.single(word), w.onlyInherits(w.text(word))
	if name, _ := v.only(); isName(name) && word.Lit() == name {
		v, inherited = w.lookup(name), w.untouched(name)
	}
	if v.isNumber() {
		return
	}
	// A name, such as the value of USER, is looked up and evaluated in its turn.
	if _, text := w.vars.get(hasText); text || (!inherited && !v.isInert()) {
		w.opaque(w.text(word), evaluatesText)
	}
}

// test visits the inside of [[ ]].
func (w *walker) test(expr syntax.TestExpr) {
	for todo := []syntax.TestExpr{expr}; len(todo) > 0; {
		expr, todo = todo[len(todo)-1], todo[:len(todo)-1]
		switch expr := expr.(type) {
		case *syntax.BinaryTest:
			left, isWord := expr.X.(*syntax.Word)
			right, alsoWord := expr.Y.(*syntax.Word)
			if isWord && alsoWord && Among(expr.Op.String(), "-eq -ne -lt -le -gt -ge") {
				w.numeric(left)
				w.numeric(right)
			} else {
				todo = append(todo, expr.Y, expr.X)
			}
		case *syntax.UnaryTest:
			name, isWord := expr.X.(*syntax.Word)
			if !isWord || (expr.Op != syntax.TsVarSet && expr.Op != syntax.TsRefVar) {
				todo = append(todo, expr.X)
			} else if !allNames(w.single(name)) {
				w.opaque(w.text(expr), namesVariable)
			}
		case *syntax.ParenTest:
			w.nested(func() { w.test(expr.X) })
		case *syntax.Word:
			w.single(expr)
			for _, part := range expr.Parts {
				if lit, ok := part.(*syntax.Lit); ok && (strings.Contains(lit.Value, "<(") || strings.Contains(lit.Value, ">(")) {
					w.opaque(w.text(expr), "may be read as a process substitution")
				}
			}
		}
	}
}
