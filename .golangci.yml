version: "2"
linters:
  default: standard
  enable:
    - errorlint
    - gocritic
    - misspell
    - unconvert
  settings:
    gocritic:
      disable-all: true
      enabled-checks: [ruleguard]
      settings:
        ruleguard:
          failOn: all
          rules: ${config-path}/testscripts/lint/rules.go
    misspell:
      ignore-rules: [nd]
  exclusions:
    presets: [std-error-handling]
    paths: [node_modules]
issues:
  max-same-issues: 0
formatters:
  enable: [gofmt]
