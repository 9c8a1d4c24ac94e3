name: sandbox
on:
  push: {branches: [main]}
  pull_request:
    paths: ['sim/sandbox/**', 'sim/capture/**', 'plugin/sandbox*', go.mod, Makefile, .github/workflows/sandbox.yml]
  workflow_dispatch:
permissions:
  contents: read
jobs:
  kind-and-localstack:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-go@v6
        with: {go-version-file: go.mod}
      - uses: mamba-org/setup-micromamba@v3
      - run: PATH="$(dirname "$MAMBA_EXE"):$PATH" make test-docker
