VERSION := $(shell sed -n 's/^const Number = "\(.*\)"/\1/p' internal/sys/version/version.go)
BUILD   := CGO_ENABLED=0 go build -trimpath -buildvcs=false
# Installs the pinned programs named after it, and prints the folder that holds them.
FETCH   := go run ./e2e/cmd/fetch
GOTEST  := MARCHAS_TEST_STRICT=1 go test -race -count=1 -timeout 45m
UNITS   := $$(go list ./... | grep -v '^marchas/e2e')
FUZZTIME ?= 1m
FUZZED  ?= ./internal/...

.PHONY: build install uninstall dist demo check test unit e2e lint cross tools bench picture fuzz clean help
.NOTPARALLEL:

build: ## build the three binaries into bin/
	$(BUILD) -ldflags='-s -w' -o bin/ ./cmd/...

install: build ## install for this user, in each host found
	@bin/marchas-hook install

uninstall: build ## take the installation out; keeps config and state
	@bin/marchas-hook uninstall

dist: ## build the archives and their checksums into dist/
	tools=$$($(FETCH) goreleaser) && VERSION=$(VERSION) "$$tools/goreleaser" release --snapshot --clean --parallelism 2

demo: ## shift through the gears in the real Claude Code, with no account
	@$(FETCH) claude >/dev/null
	@go run ./e2e/cmd/demo

# Many of these tests wait for a child process, so more packages run at once than a small machine has cores.
check: lint ## run lint and the tests that need no host, without the race detector
	go test -p 5 $(UNITS)

test: tools lint cross unit e2e ## run every check

unit: tools ## run the Go tests that need no host
	$(GOTEST) $(UNITS)

e2e: tools ## run the tests that drive the real hosts
	$(GOTEST) -p 1 -parallel 2 ./e2e/...

lint: ## run golangci-lint, ESLint and the TypeScript compiler
	tools=$$($(FETCH) golangci-lint) && "$$tools/golangci-lint" run ./...
	lint/typescript.sh

cross: ## compile for macOS, Windows and Linux on Arm
	GOOS=darwin GOARCH=arm64 $(BUILD) ./cmd/...
	GOOS=darwin GOARCH=amd64 $(BUILD) ./cmd/...
	GOOS=linux GOARCH=arm64 $(BUILD) ./cmd/...
	GOOS=windows GOARCH=amd64 $(BUILD) ./cmd/...

tools: ## fetch the pinned programs into the cache
	@$(FETCH) >/dev/null

bench: ## measure the hook; run it on a quiet machine
	@$(FETCH) node claude pi >/dev/null
	@go run ./e2e/cmd/bench $(BENCHFLAGS)

picture: ## record the README's session in the real Claude Code
	@$(FETCH) claude tmux >/dev/null
	go run ./e2e/cmd/picture docs/session.svg

fuzz: ## run each fuzz target in FUZZED for FUZZTIME
	@set -e; for package in $$(go list $(FUZZED)); do \
		targets=$$(go test -list '^Fuzz' $$package); \
		for target in $$(echo "$$targets" | grep '^Fuzz'); do \
			go test -run '^$$' -fuzz "^$$target\$$" -fuzztime $(FUZZTIME) $$package; \
		done; \
	done

clean: ## remove bin/ and dist/
	rm -rf bin dist

help: ## list the targets
	@awk -F ':.*## ' '/^[a-z0-9]+:.*## / { printf "  make %-10s %s\n", $$1, $$2 }' Makefile
