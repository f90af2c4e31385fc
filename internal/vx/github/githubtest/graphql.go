package githubtest

import (
	"maps"
	"slices"

	"github.com/vektah/gqlparser/v2/ast"
)

// An object's values are scalars, objects, lists of objects or resolvers.
type object = map[string]any

// A resolver computes a field from its arguments, only when it is asked for.
type resolver = func(args object) (any, error)

// forbidden is the key of a list's item that the token may not read. The item comes
// back null, with an error beside the rest of the reply.
const forbidden = "forbidden"

// execute answers a query with exactly the fields that it selects, because
// gh's decoder rejects any other.
func execute(text string, variables, root object) object {
	doc, err := parse(text, variables)
	q := query{doc: doc, variables: variables}
	var data any
	if err == nil {
		data, err = q.value(root, doc.Operations[0].SelectionSet, nil)
	}
	switch {
	case err != nil:
		return object{"data": nil, "errors": []object{{"message": err.Error()}}}
	case q.refusals != nil:
		return object{"data": data, "errors": q.refusals}
	}
	return object{"data": data}
}

type query struct {
	doc       *ast.QueryDocument
	variables object
	refusals  []object
}

func (q *query) value(v any, selections ast.SelectionSet, path []any) (any, error) {
	switch v := v.(type) {
	case object:
		if v[forbidden] != nil {
			q.refusals = append(q.refusals, object{"type": "FORBIDDEN", "path": slices.Clone(path), "message": "Resource not accessible by personal access token"})
			return nil, nil
		}
		return q.object(v, selections, path)
	case []object:
		list := make([]any, len(v))
		for i, item := range v {
			var err error
			if list[i], err = q.value(item, selections, append(path, i)); err != nil {
				return nil, err
			}
		}
		return list, nil
	}
	return v, nil
}

func (q *query) object(from object, selections ast.SelectionSet, path []any) (object, error) {
	out := object{}
	for _, selection := range selections {
		var part object
		var err error
		switch s := selection.(type) {
		case *ast.Field:
			out[s.Alias], err = q.field(from[s.Name], s, append(path, s.Alias))
		case *ast.FragmentSpread:
			part, err = q.object(from, q.doc.Fragments.ForName(s.Name).SelectionSet, path)
		case *ast.InlineFragment:
			if from["__typename"] == s.TypeCondition {
				part, err = q.object(from, s.SelectionSet, path)
			}
		}
		if err != nil {
			return nil, err
		}
		maps.Copy(out, part)
	}
	return out, nil
}

func (q *query) field(v any, field *ast.Field, path []any) (any, error) {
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
	if err := conform(field, v); err != nil {
		return nil, err
	}
	return q.value(v, field.SelectionSet, path)
}
