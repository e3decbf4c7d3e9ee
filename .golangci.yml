version: "2"
run:
  build-tags: [mage]
linters:
  default: standard
  enable: [bodyclose, copyloopvar, errorlint, gocritic, nilerr, revive, unconvert, usetesting, wastedassign]
  settings:
    errcheck:
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
  exclusions:
    presets: [std-error-handling]
    rules:
      # An observer's or a visitor's methods are documented at the interface.
      - linters: [revive]
        text: "exported method .* should have comment"
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
