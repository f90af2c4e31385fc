// Package doccheck finds the exported Go declarations that a change adds
// without a doc comment.
package doccheck

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"path"
	"slices"
	"strings"
)

// File is a changed Go file on both sides of the change. A side on which it
// does not exist is nil.
type File struct {
	Path string
	// OldPath is set if the file was renamed.
	OldPath       string
	Before, After []byte
}

// Gap is a new exported declaration that has no doc comment.
type Gap struct {
	Path string
	Line int
	// Kind is func, method, type, const or var.
	Kind string
	Name string
}

// String returns the gap as a compiler would report it.
func (g Gap) String() string {
	return fmt.Sprintf("%s:%d: exported %s %s has no doc comment", g.Path, g.Line, g.Kind, g.Name)
}

// Covers reports whether the file at this slash-separated path is Go source
// that others can import: no test, nothing vendored, nothing go ignores.
func Covers(file string) bool {
	ignored := func(part string) bool {
		return part == "vendor" || part == "testdata" || strings.HasPrefix(part, "_") || strings.HasPrefix(part, ".")
	}
	return strings.HasSuffix(file, ".go") && !strings.HasSuffix(file, "_test.go") && !slices.ContainsFunc(strings.Split(file, "/"), ignored)
}

// Gaps checks a change. A declaration that only moved, within its package or
// with its file, is not new. Generated files are skipped. It fails if a file
// does not parse after the change.
func Gaps(files []File) ([]Gap, error) {
	type key struct{ folder, name string }
	existed := map[key]bool{}
	for _, f := range files {
		old, _ := exported(f.Path, f.Before) // what did not parse declared nothing
		for _, d := range old {
			existed[key{path.Dir(f.Path), d.Name}] = true
			if f.OldPath != "" {
				existed[key{path.Dir(f.OldPath), d.Name}] = true
			}
		}
	}
	var gaps []Gap
	for _, f := range files {
		now, err := exported(f.Path, f.After)
		if err != nil {
			return nil, err
		}
		for _, d := range now {
			if !d.excused && !existed[key{path.Dir(f.Path), d.Name}] {
				gaps = append(gaps, d.Gap)
			}
		}
	}
	return gaps, nil
}

type declaration struct {
	Gap
	excused bool // it is documented or generated
}

func exported(name string, source []byte) ([]declaration, error) {
	if source == nil {
		return nil, nil
	}
	positions := token.NewFileSet()
	file, err := parser.ParseFile(positions, name, source, parser.ParseComments|parser.SkipObjectResolution)
	if err != nil {
		return nil, err
	}
	generated := ast.IsGenerated(file)
	var found []declaration
	add := func(kind, prefix string, id *ast.Ident, docs ...*ast.CommentGroup) {
		if id.IsExported() {
			// Text leaves out directives such as //go:noinline.
			documented := slices.ContainsFunc(docs, func(doc *ast.CommentGroup) bool { return doc.Text() != "" })
			line := positions.PositionFor(id.Pos(), false).Line
			found = append(found, declaration{Gap{name, line, kind, prefix + id.Name}, documented || generated})
		}
	}
	for _, decl := range file.Decls {
		switch decl := decl.(type) {
		case *ast.FuncDecl:
			if decl.Recv == nil {
				add("func", "", decl.Name, decl.Doc)
			} else if receiver := receiverName(decl.Recv); token.IsExported(receiver) {
				add("method", receiver+".", decl.Name, decl.Doc)
			}
		case *ast.GenDecl:
			for _, spec := range decl.Specs {
				switch spec := spec.(type) {
				case *ast.TypeSpec:
					add("type", "", spec.Name, spec.Doc, decl.Doc)
				case *ast.ValueSpec:
					for _, id := range spec.Names {
						add(decl.Tok.String(), "", id, spec.Doc, decl.Doc)
					}
				}
			}
		}
	}
	return found, nil
}

// receiverName returns T for a receiver such as (t *T[K]).
func receiverName(receiver *ast.FieldList) string {
	for _, field := range receiver.List {
		for node := range ast.Preorder(field.Type) {
			if id, ok := node.(*ast.Ident); ok {
				return id.Name
			}
		}
	}
	return ""
}
