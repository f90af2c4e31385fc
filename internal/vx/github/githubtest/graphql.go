package githubtest

import (
	"maps"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/parser"
)

// An object's values are scalars, objects, lists of objects or resolvers.
type object = map[string]any

// A resolver computes a field from its arguments, only when it is asked for.
type resolver = func(args object) (any, error)

// execute answers a query with exactly the fields that it selects, because
// gh's decoder rejects any other.
func execute(text string, variables, root object) (any, error) {
	doc, err := parser.ParseQuery(&ast.Source{Input: text})
	if err != nil {
		return nil, err
	}
	return query{doc, variables}.value(root, doc.Operations[0].SelectionSet)
}

type query struct {
	doc       *ast.QueryDocument
	variables object
}

func (q query) value(v any, selections ast.SelectionSet) (any, error) {
	switch v := v.(type) {
	case object:
		return q.object(v, selections)
	case []object:
		list := make([]object, len(v))
		for i, item := range v {
			var err error
			if list[i], err = q.object(item, selections); err != nil {
				return nil, err
			}
		}
		return list, nil
	}
	return v, nil
}

func (q query) object(from object, selections ast.SelectionSet) (object, error) {
	out := object{}
	for _, selection := range selections {
		var part object
		var err error
		switch s := selection.(type) {
		case *ast.Field:
			out[s.Alias], err = q.field(from[s.Name], s)
		case *ast.FragmentSpread:
			part, err = q.object(from, q.doc.Fragments.ForName(s.Name).SelectionSet)
		case *ast.InlineFragment:
			if from["__typename"] == s.TypeCondition {
				part, err = q.object(from, s.SelectionSet)
			}
		}
		if err != nil {
			return nil, err
		}
		maps.Copy(out, part)
	}
	return out, nil
}

func (q query) field(v any, field *ast.Field) (any, error) {
	if resolve, ok := v.(resolver); ok {
		args := object{}
		var err error
		for _, arg := range field.Arguments {
			if args[arg.Name], err = arg.Value.Value(q.variables); err != nil {
				return nil, err
			}
		}
		if v, err = resolve(args); err != nil {
			return nil, err
		}
	}
	return q.value(v, field.SelectionSet)
}
