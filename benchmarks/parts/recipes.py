"""Calls that run a task runner's recipe."""

import json

from bench import Bench

RECIPE = "mkdir -p src/out && cp src/a.py src/out && pytest -q"
TASKS = [f"task{number}" for number in range(40)]
FILES = {
    "package.json": json.dumps({"name": "root", "scripts": dict.fromkeys(TASKS, RECIPE)}),
    "pnpm-workspace.yaml": "packages:\n  - 'packages/*'\n",
    "packages/a/package.json": json.dumps({"name": "a", "scripts": {"test": "vitest run"}}),
    "Makefile": "SOURCES := $(shell find . -name '*.py')\n" + "".join(f"{task}:\n\t{RECIPE}\n" for task in TASKS),
    "justfile": "".join(f"{task}:\n    {RECIPE}\n" for task in TASKS),
    "mise.toml": "".join(f'[tasks.{task}]\nrun = "{RECIPE}"\n' for task in TASKS),
}
COMMANDS = ["npm run task1", "pnpm --filter a test", "make task1", "just task1", "mise run task1"]


def measure(bench: Bench) -> None:
    print("\nA call that runs a recipe, one of 40")
    for name, text in FILES.items():
        (bench.root / name).parent.mkdir(parents=True, exist_ok=True)
        (bench.root / name).write_text(text)
    for command in COMMANDS:
        bench.show_call(command, ("Bash", {"command": command}), 41, "at most 6 x")
    for name in FILES:
        (bench.root / name).unlink()
