name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    strategy:
      fail-fast: false
      matrix:
        python: ["3.11", "3.12", "3.13"]
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - name: Let bubblewrap make user namespaces
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - uses: mamba-org/setup-micromamba@v2
      - run: bash .ci/run

  # As a Mac comes: its own zsh, BSD's programs and Seatbelt. Each check runs even if one before it fails.
  macos:
    runs-on: macos-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.13"
      - name: Install, and put the system's programs first
        id: install
        run: |
          python -m venv .venv
          .venv/bin/pip install -q -e '.[test]'
          printf '%s\n' /sbin /usr/sbin /bin /usr/bin "$PWD/.venv/bin" >> "$GITHUB_PATH"
      - name: See that they are the system's
        run: |
          test "$(command -v zsh)" = /bin/zsh
          test "$(command -v sed)" = /usr/bin/sed
          test "$(command -v cp)" = /bin/cp
      - name: Compare words with zsh's
        if: ${{ !cancelled() && steps.install.outcome == 'success' }}
        run: pytest -q -n auto tests/parsers/shell -k zsh
      - name: Run the labelled cases
        if: ${{ !cancelled() && steps.install.outcome == 'success' }}
        run: pytest -q -n auto tests/test_real_runs.py
        env:
          TEST_ALL_REAL_RUNS: "1"
          TESTS_NEED_EVERYTHING: "1"
      - name: Fuzz
        if: ${{ !cancelled() && steps.install.outcome == 'success' }}
        run: writeguard fuzz --shell zsh --examples 3000 --seed 1
      - name: Test the fence under Seatbelt
        if: ${{ !cancelled() && steps.install.outcome == 'success' }}
        run: pytest -q -n auto tests/guard/fence

  # The whole suite, whose expected values come from bash 5 and GNU's programs.
  macos-with-gnu:
    runs-on: macos-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - name: Put GNU's programs first
        run: |
          brew install bash coreutils gnu-sed
          printf '%s\n' "$(brew --prefix)"/opt/{coreutils,gnu-sed}/libexec/gnubin >> "$GITHUB_PATH"
      - run: bash .ci/run
