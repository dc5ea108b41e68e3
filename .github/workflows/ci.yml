# Only its Linux commands have been run, and not on GitHub. The macOS and Windows ones are untried, so
# their failures are shown without failing the workflow.
name: Test and build

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    continue-on-error: ${{ matrix.os != 'ubuntu-latest' }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - if: runner.os == 'Linux'
        run: |
          sudo apt-get update -qq
          sudo apt-get install -y -qq xvfb xdotool
          make lint
          make test PEERS=1
      - if: runner.os == 'macOS'
        run: make test
      - if: runner.os == 'Windows'
        # test_app.py sends POSIX signals to the window.
        run: |
          python -m pip install --editable ".[dev]"
          python -m pytest -n auto -m "not peers" --ignore tests/ui/test_app.py --continue-on-collection-errors

  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-latest, app: mcp-deck, program: mcp-deck }
          - { os: macos-latest, app: MCP Deck.app, program: Contents/MacOS/mcp-deck }
          - { os: windows-latest, app: mcp-deck, program: mcp-deck.exe }
    runs-on: ${{ matrix.os }}
    continue-on-error: ${{ matrix.os != 'ubuntu-latest' }}
    timeout-minutes: 30
    env:
      APP: ${{ matrix.app }}
      PROGRAM: ${{ matrix.program }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - if: runner.os != 'Windows'
        run: make app
      - if: runner.os == 'Windows'
        run: |
          python -m pip install --editable ".[app]"
          python -m PyInstaller --noconfirm packaging/mcp-deck.spec
      - name: Call the example
        run: test "$("dist/$APP/$PROGRAM" call calculator add a=2 b=3 | tr -d '\r')" = 5
      - name: Pack, as an artifact keeps neither links nor permissions
        run: tar -czf "mcp-deck-$RUNNER_OS-$RUNNER_ARCH.tar.gz" -C dist "$APP"
      - uses: actions/upload-artifact@v4
        with:
          name: mcp-deck-${{ runner.os }}-${{ runner.arch }}
          path: mcp-deck-*.tar.gz
