name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: test-${{ github.ref }}
  cancel-in-progress: true

defaults:
  run:
    shell: bash

env:
  RUSTUP_TOOLCHAIN: "1.95"
  COSMOS_DISABLE_IMDS: "1"
  COSMOS_DISABLE_IMDS_ACCESS: "true"

jobs:
  linux:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --component clippy,rustfmt
      - uses: actions/setup-python@v6
        with: { python-version: "3.11" }
      - uses: actions/setup-node@v5
        with: { node-version: 22 }
      - uses: actions/setup-go@v6
        with: { go-version-file: tests/go/go.mod, cache: false }
      - uses: actions/setup-java@v5
        with: { distribution: temurin, java-version: 21 }
      - uses: actions/setup-dotnet@v5
        with: { dotnet-version: 8.0.x }
      - name: Install actionlint
        run: go install github.com/rhysd/actionlint/cmd/actionlint@v1.7.12
      - run: .ci/run

  other-systems:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04-arm, macos-15, windows-2025]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - uses: actions/setup-python@v6
        with: { python-version: "3.11" }
      - uses: actions/setup-node@v5
        with: { node-version: 22 }
      - run: cargo test --locked --workspace
      - name: The Python and JavaScript SDKs, through our packages
        env:
          COSMOLITE_BIN: ${{ github.workspace }}/target/debug/cosmolite${{ runner.os == 'Windows' && '.exe' || '' }}
        run: |
          (cd tests/python && pip install -r requirements.txt && python -m pytest --quiet)
          (cd tests/node && npm ci && node --test ./*.test.js)

  image:
    runs-on: ubuntu-24.04
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v5
      - run: docker build --tag cosmolite .
      - run: docker run --detach --name cosmos --publish 127.0.0.1:8081:8081 cosmolite
      - run: docker exec cosmos curl --fail --retry 10 --retry-all-errors http://localhost:8080/ready
      - run: curl --fail --insecure --output emulator.pem https://localhost:8081/_explorer/emulator.pem
      - run: curl --fail --cacert emulator.pem https://localhost:8081/
