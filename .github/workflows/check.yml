# Tests the workbench and builds its bundle on each system. This workflow has not been run yet.
name: Check

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  check:
    strategy:
      fail-fast: false
      matrix:
        system: [ubuntu-22.04, windows-latest, macos-latest, macos-15-intel]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 90
    defaults:
      run:
        shell: bash
    steps:
      - name: Keep the line ends of test files
        run: git config --global core.autocrlf false
      - uses: actions/checkout@v5
      - uses: astral-sh/setup-uv@v7
        with:
          python-version: "3.11"
      - name: Run every check
        if: runner.os == 'Linux'
        run: .ci/run
      - name: Run the tests
        if: runner.os != 'Linux'
        run: uv run pytest
        env:
          PYTHONUTF8: "1" # The tests read and write IPA without naming an encoding.
      - name: Build the bundle
        if: ${{ !cancelled() }}
        id: bundle
        run: uv run --group bundle pyinstaller packaging/workbench.spec
      - name: Try the bundle
        if: ${{ !cancelled() && steps.bundle.outcome == 'success' }}
        run: |
          dist/speech-workbench/workbench demo build/demo
          dist/speech-workbench/workbench evaluate build/demo --out build/report
      - name: Pack the bundle, keeping its links and permissions
        if: ${{ !cancelled() && steps.bundle.outcome == 'success' }}
        run: tar -czf bundle.tar.gz -C dist "$BUNDLE"
        env:
          BUNDLE: ${{ runner.os == 'macOS' && 'Speech Workbench.app' || 'speech-workbench' }}
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() && steps.bundle.outcome == 'success' }}
        with:
          name: speech-workbench-${{ matrix.system }}
          path: bundle.tar.gz
