package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// parameter returns the value of a ${...}, and whether it is that of each of
// several words, as with "$@".
func (w *walker) parameter(node *syntax.ParamExp) (v value, several bool) {
	if node.Param == nil {
		w.opaque(w.text(node), "is not bash")
		return anything(), false
	}
	name, index := node.Param.Value, ""
	v = w.lookup(name)
	if word, ok := node.Index.(*syntax.Word); ok {
		index = word.Lit()
	}
	several = name == "@" || index == "@"
	switch {
	case name == "*" || index == "*":
		v = v.list()
	case node.Index != nil && !several:
		w.nested(func() { w.arithmetic(node.Index) })
		v = v.orEmpty()
	}
	if node.Short {
		return v, several
	}
	w.mayFail = w.mayFail || node.Excl || node.Exp != nil
	if node.Excl {
		listsNames := node.Names != 0 || index == "@" || index == "*" // ${!prefix*} and ${!array[@]}
		if node.Exp != nil || (!listsNames && !allNames(v)) {
			w.opaque(w.text(node), "takes a variable's name from a value, whose subscript can run code")
		}
		v, several = anything(), several || node.Names != 0
		if index == "@" {
			v = w.keys()
		}
	}
	w.nested(func() { v = w.operate(node, v) })
	if node.Length {
		return number(), false
	}
	return v, several
}

// keys returns what holds for the keys of an array.
func (w *walker) keys() value {
	if _, associative := w.vars.get(hasKeys); associative {
		return anything()
	}
	return number()
}

func allNames(v value) bool {
	for _, text := range v.exact {
		if !isName(text) {
			return false
		}
	}
	return v.exact != nil
}

// operate applies the operator of a ${...} to the variable's value.
func (w *walker) operate(node *syntax.ParamExp, v value) value {
	switch {
	case node.Slice != nil:
		w.arithmetic(node.Slice.Offset)
		w.arithmetic(node.Slice.Length)
		if word, ok := node.Slice.Offset.(*syntax.Word); ok && word.Lit() == "0" && isName(node.Param.Value) {
			return v.head()
		}
		return anything()
	case node.Repl != nil:
		w.operand(node.Repl.Orig)
		w.operand(node.Repl.With)
		return anything()
	case node.Exp == nil:
		return v
	}
	operand := w.operand(node.Exp.Word)
	switch node.Exp.Op {
	case syntax.AssignUnset, syntax.AssignUnsetOrNull:
		w.assign(node.Param.Value, operand, w.text(node))
		return v.or(operand).open()
	case syntax.DefaultUnset, syntax.DefaultUnsetOrNull:
		return v.or(operand)
	case syntax.AlternateUnset, syntax.AlternateUnsetOrNull:
		return operand.orEmpty()
	case syntax.ErrorUnset, syntax.ErrorUnsetOrNull:
		return v
	case syntax.RemSmallSuffix, syntax.RemLargeSuffix:
		return v.head()
	case syntax.RemSmallPrefix, syntax.RemLargePrefix:
		if pattern, _ := operand.only(); strings.HasSuffix(pattern, "/") {
			return v.tail()
		}
	case syntax.OtherParamOps:
		if operator, _ := operand.only(); !Among(operator, "Q E A a U u L K k") {
			w.opaque(w.text(node), "expands a value as a prompt, which can run code")
		}
	}
	return anything()
}

// operand returns the value of the word after an operator. Whether its quotes
// count depends on the operator, on the quotes around it and on the shell.
func (w *walker) operand(node *syntax.Word) value {
	if node == nil {
		return exactly("")
	}
	plain := true
	for _, part := range node.Parts {
		hides := false
		switch part := part.(type) {
		case *syntax.SglQuoted:
			mayEscapeCode := part.Dollar && strings.ContainsAny(part.Value, "xuU01234567")
			plain, hides = false, mayEscapeCode || strings.ContainsAny(part.Value, "$`}\"")
		case *syntax.Lit:
			plain = plain && !strings.ContainsAny(part.Value, `\~`)
			hides = strings.Contains(part.Value, "<(") || strings.Contains(part.Value, ">(")
		case *syntax.DblQuoted:
			plain = false
		case *syntax.ParamExp:
			plain = plain && part.Index == nil && part.Param != nil && part.Param.Value != "@"
		}
		if hides {
			w.opaque(w.text(node), "may be read as code inside ${...}")
		}
	}
	if v := w.single(node); plain {
		return v
	}
	return anything()
}
