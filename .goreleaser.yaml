version: 2
project_name: schedlint

builds:
  - main: ./cmd/schedlint
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X github.com/schedlint/schedlint/internal/cli.version={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files: [README*, LICENSE*, CHANGELOG*, docs]

checksum:
  name_template: checksums.txt

release:
  draft: true
  github: {owner: schedlint, name: schedlint}
