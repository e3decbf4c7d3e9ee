name: CI

on: [push, pull_request]

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    container: golang:1.26-bookworm
    env:
      MAMBA_ROOT_PREFIX: /opt/mamba
    steps:
      - uses: actions/checkout@v5
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - run: git config --global --add safe.directory "$PWD"
      - run: .ci/run

  wheel:
    runs-on: ubuntu-22.04 # its glibc decides the wheel's tag
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - run: go tool mage dist
      - run: pipx run --spec dist/*.whl extbuild --version
      - uses: actions/upload-artifact@v4
        with:
          name: wheel
          path: dist/*.whl
