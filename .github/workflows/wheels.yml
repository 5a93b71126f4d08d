# Builds an abi3 wheel for each system, and the sdist. Each is installed in a clean environment and run.
name: wheels

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { name: linux-x86_64, runner: ubuntu-24.04, command: build }
          - { name: linux-aarch64, runner: ubuntu-24.04-arm, command: build }
          - { name: macos-x86_64, runner: macos-15-intel, command: build }
          - { name: macos-aarch64, runner: macos-15, command: build }
          - { name: windows-x86_64, runner: windows-2025, command: build }
          - { name: sdist, runner: ubuntu-24.04, command: sdist }
    name: ${{ matrix.name }}
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: PyO3/maturin-action@v1
        with:
          command: ${{ matrix.command }}
          args: --out dist ${{ matrix.command == 'build' && '--locked' || '' }}
          manylinux: "2014"
          rust-toolchain: stable
      - run: python .ci/package.py dist/*
        shell: bash
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.name }}
          path: dist
          if-no-files-found: error
