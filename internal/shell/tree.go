package shell

import (
	"errors"
	"fmt"
	"runtime"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

const (
	bash  = syntax.LangBash
	posix = syntax.LangPOSIX
)

// The parser takes a carriage return for a blank and bash takes it for a
// letter, so that "\r#" would hide code in a comment. It is given this
// character instead.
const returnStandIn = "\x01"

type limitError string

func (e limitError) Error() string { return string(e) }

const (
	errTooDeep    limitError = "the command is nested more than 200 deep"
	errTooComplex limitError = "the command expands to too much text"
)

func parseTree(source string, lang syntax.LangVariant) (*syntax.File, error) {
	if strings.ContainsAny(source, "\x00"+returnStandIn) {
		return nil, errors.New("the command holds a control character")
	}
	source = strings.ReplaceAll(source, "\r", returnStandIn)
	parser := syntax.NewParser(syntax.Variant(lang), syntax.KeepComments(true))
	file, err := parser.Parse(shallowReader{strings.NewReader(source)}, "")
	if err != nil && !errors.Is(err, errTooDeep) {
		return nil, fmt.Errorf("the command does not parse: %w", err)
	}
	return file, err
}

// shallowReader stops the parser, which recurses without a limit of its own,
// once its stack is deeper than MaxDepth levels of any construct can make it.
type shallowReader struct{ source *strings.Reader }

func (r shallowReader) Read(p []byte) (int, error) {
	const framesPerLevel = 48
	var frame [1]uintptr
	if r.source.Size() > MaxDepth && runtime.Callers(MaxDepth*framesPerLevel, frame[:]) > 0 {
		return 0, errTooDeep
	}
	return r.source.Read(p)
}
