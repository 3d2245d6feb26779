version: 2
project_name: podtriage

builds:
  - &build
    id: podtriage
    main: ./cmd/exporter
    binary: podtriage
    env: [CGO_ENABLED=0]
    flags: [-trimpath]
    ldflags:
      - -s -w
      - -X github.com/prometheus/common/version.Version={{ .Version }}
      - -X github.com/prometheus/common/version.Revision={{ .FullCommit }}
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    mod_timestamp: "{{ .CommitTimestamp }}"
  # Under this name kubectl finds it as a plugin, and its default command is explain.
  - <<: *build
    id: kubectl-podtriage
    binary: kubectl-podtriage

archives:
  - files: [LICENSE, README.md, CHANGELOG.md, alerts/rules.yaml, "dashboards/*.json", deploy/alertmanager.yaml]
    format_overrides:
      - goos: windows
        formats: [zip]

changelog:
  disable: true
