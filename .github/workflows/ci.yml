name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
        with:
          # The release suite runs the examples of each release's docs.
          fetch-depth: 0
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      # The scripts fetch Emscripten, Highway, the Clang tools and the programs of the interop suite through it.
      - uses: mamba-org/setup-micromamba@v2
      - uses: actions/cache@v4
        with:
          path: .cache
          key: toolchain-${{ runner.os }}-${{ hashFiles('scripts/lib/toolchain.mjs', 'scripts/lib/peers.mjs') }}
      - run: bash .ci/run
