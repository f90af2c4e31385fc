#!/bin/sh
# Type-checks and lints the TypeScript against the pinned hosts' own declarations.
# It works on a copy, so that the source tree needs no node_modules.
set -eu
cd "$(dirname "$0")/.."
tools=$(go run ./e2e/cmd/fetch node claude pi tmux eslint)
types=$(go run ./e2e/cmd/claudetypes)
modules() { dirname "$(dirname "$(readlink "$tools/$1")")"; }

stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
mkdir "$stage/source"
find . \( -name '.?*' -o -name node_modules \) -prune -o -name '*.ts' -print |
	tar -cf - package.json lint -T - | tar -xf - -C "$stage/source"
# Imports are looked up in each folder on the way up: the linters' packages, then pi's.
ln -s "$(modules eslint)" "$stage/source/node_modules"
ln -s "$(modules pi)" "$stage/node_modules"
ln -s "$types" "$stage/source/claude-types"

cd "$stage/source"
PATH=$PWD/node_modules/.bin:$tools:$PATH
status=0
tsc --strict --project lint/tsconfig.claude.json || status=1
tsc --strict --project lint/tsconfig.pi.json || status=1
eslint --config lint/eslint.config.js --max-warnings 0 . || status=1
exit $status
