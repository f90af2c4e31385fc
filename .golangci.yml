version: "2"

run:
  timeout: 20m
  allow-parallel-runners: true

linters:
  default: standard # errcheck, govet, ineffassign, staticcheck, unused
  enable:
    - bodyclose
    - copyloopvar
    - errorlint
    - gocheckcompilerdirectives
    - gochecknoinits
    - gocritic
    - intrange
    - misspell
    - modernize
    - nolintlint
    - revive
    - unconvert
    - usestdlibvars
  settings:
    errcheck:
      exclude-functions:
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    presets:
      - std-error-handling # Close, Flush, Remove and the like

formatters:
  enable:
    - gofmt
    - goimports
  settings:
    goimports:
      local-prefixes:
        - marchas

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
