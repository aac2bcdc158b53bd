name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest]
        python: ["3.11", "3.12", "3.13"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - name: Let bubblewrap make user namespaces
        if: runner.os == 'Linux'
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - name: Install the bash that the tests compare with
        if: runner.os == 'macOS'
        run: brew install bash coreutils gnu-sed && printf '%s\n' "$(brew --prefix)"/opt/{coreutils,gnu-sed}/libexec/gnubin >> "$GITHUB_PATH"
      - run: bash .ci/run
