package githubtest

import (
	"fmt"
	"os"
	"slices"
	"sync"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/parser"
	"github.com/vektah/gqlparser/v2/validator"
)

// schemaVariable may name a copy of GitHub's published schema, which is not ours to keep. Then every
// request is validated against it, and so is every value of every reply.
const schemaVariable = "MARCHAS_GITHUB_SCHEMA"

// schemaPath is settled at start, because tests clear the environment.
var schemaPath = os.Getenv(schemaVariable)

var published = sync.OnceValues(func() (*ast.Schema, error) {
	if schemaPath == "" {
		return nil, nil
	}
	source, err := os.ReadFile(schemaPath)
	if err != nil {
		return nil, err
	}
	doc, err := parser.ParseSchemas(validator.Prelude, &ast.Source{Name: schemaPath, Input: string(source)})
	if err != nil {
		return nil, err
	}
	for _, definition := range doc.Definitions { // it lists a few fields twice
		all := slices.Clone(definition.Fields)
		definition.Fields = slices.DeleteFunc(definition.Fields, func(f *ast.FieldDefinition) bool { return all.ForName(f.Name) != f })
	}
	return validator.ValidateSchemaDocument(doc)
})

// parse reads a request. With the schema, each of its fields knows its type.
func parse(request string, variables object) (*ast.QueryDocument, error) {
	schema, err := published()
	if err != nil {
		return nil, err
	}
	doc, err := parser.ParseQuery(&ast.Source{Input: request})
	if err != nil || schema == nil {
		return doc, err
	}
	if problems := validator.ValidateWithRules(schema, doc, nil); len(problems) > 0 {
		return nil, problems
	}
	_, err = validator.VariableValues(schema, doc.Operations[0], variables)
	return doc, err
}

// conform refuses a value that the schema does not allow for its field.
func conform(field *ast.Field, value any) error {
	schema, _ := published()
	if schema == nil || field.Name == "__typename" {
		return nil
	}
	wanted := field.Definition.Type
	enum := schema.Types[wanted.Name()].EnumValues
	missing, misspelled := value == nil && wanted.NonNull, value != nil && len(enum) > 0 && enum.ForName(fmt.Sprint(value)) == nil
	if missing || misspelled {
		return fmt.Errorf("the stand-in gives %#v for %s.%s, which is a %s", value, field.ObjectDefinition.Name, field.Name, wanted)
	}
	return nil
}
