# Used by `make dist`, which sets VERSION from internal/sys/version.
version: 2
project_name: marchas

snapshot:
  version_template: "{{ .Env.VERSION }}"

before:
  hooks:
    - go run ./e2e/cmd/notices bin/THIRD-PARTY-NOTICES.txt

builds:
  - &build
    id: marchas-hook
    main: ./cmd/marchas-hook
    binary: marchas-hook
    env: [CGO_ENABLED=0]
    flags: [-trimpath, -buildvcs=false]
    ldflags: [-s -w]
    goos: [linux, darwin]
    goarch: [amd64, arm64]
  - <<: *build
    id: hwip-auto
    main: ./cmd/hwip-auto
    binary: hwip-auto
  - <<: *build
    id: vx
    main: ./cmd/vx
    binary: vx

archives:
  - name_template: "marchas_{{ .Version }}_{{ .Os }}_{{ .Arch }}"
    wrap_in_directory: true
    files:
      - README*
      - CHANGELOG*
      - LICENSE*
      - docs/*
      - { src: bin/THIRD-PARTY-NOTICES.txt, strip_parent: true }

checksum:
  name_template: checksums.txt

changelog:
  disable: true

release:
  disable: true
