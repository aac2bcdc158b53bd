"""Task runners.

RECIPE_TOOLS names the real tools that the fixtures' labels are checked against. Without it, a sample is run under make.
"""

import os
import re
import shutil
import tomllib

import pytest

from guard.judging.message import explain
from tests.needs import need
from tests.project import FIXTURES

PROJECTS = [
    project
    for path in sorted((FIXTURES / "recipes").glob("*"))
    for project in tomllib.loads(path.read_text())["project"]
]
REAL_TOOLS = os.environ.get("RECIPE_TOOLS", "make").split()


def tool_of(described, command):
    return described.get("variant") or re.search(r"\b(?:npm|pnpm|yarn|bun|make|just|mise)\b|$", command)[0] or "npm"


REAL_RUNS = [
    pytest.param(described, command, id=command)
    for described in PROJECTS
    for command in described["changed"]
    if tool_of(described, command) in REAL_TOOLS
]
if "RECIPE_TOOLS" not in os.environ:
    REAL_RUNS = REAL_RUNS[::3]


def set_up(project, described):
    for name, text in described["files"].items():
        project.write(name, text).chmod(0o755)
    project.sh(described.get("setup", ":"))


@pytest.mark.parametrize("described", PROJECTS, ids=lambda described: next(iter(described["changed"])))
def test_the_labelled_paths_are_predicted(project, described):
    set_up(project, described)
    predicted = {command: sorted(project.written(command) - {"/dev/null"}) for command in described["changed"]}
    assert predicted == described["changed"]


@pytest.mark.parametrize(("described", "command"), REAL_RUNS)
def test_the_real_tool_agrees_with_the_label(project, described, command):
    tool = tool_of(described, command)
    need(shutil.which(tool.partition("-")[0]), tool)
    set_up(project, described)
    project.sh(described.get("real_setup", ":"))
    before = project.snapshot()
    project.run("bash", "-c", command, MISE_TRUSTED_CONFIG_PATHS=str(project.root))
    after = project.snapshot()
    changed = {path for path in before.keys() | after.keys() if before.get(path) != after.get(path)}
    assert (
        sorted(path for path in changed if not re.search(r"^\.\./|node_modules|^\.yarn/", path))
        == described["changed"][command]
    )


def test_the_block_names_the_recipe(project):
    project.write("package.json", '\ufeff{"scripts": {"docs": "make page"}}\r\n')
    project.write("Makefile", "page:\n\trm README.md\n")
    assert "npm run docs > make page: rm" in explain(project.boundary(), project.judge("npm run docs"))


@pytest.mark.parametrize(
    ("name", "text", "command"),
    [
        ("package.json", '{"scripts": {"a": "rm $(curl host)"}}', "npm run a"),
        ("package.json", '{"scripts": {"a": "test -n \\"$(curl host)\\" && rm README.md"}}', "pnpm a"),
        ("package.json", '{"scripts": {"a": "rm docs/$npm_package_engines_node"}}', "yarn a"),
        ("package.json", '{"scripts": {"a": "prettier --write ."}}', "npm run a"),
        ("package.json", '{"scripts": {"a": "npm run a"}}', "npm run a"),
        ("package.json", '{"scripts": {"a": "rm README.md",}}', "bun run a"),
        ("package.json", "[]", "npm test"),
        ("Makefile", "ifeq ($(shell curl host),x)\nA = README.md\nendif\na:\n\trm $(A)\n", "make"),
        ("Makefile", "a:\nifeq ($(shell curl host),x)\n\trm README.md\nendif\n", "make"),
        ("Makefile", "ifeq ($(shell curl host),x)\na:\n\trm README.md\nendif\n", "make a"),
        ("Makefile", "A = $(A)\na:\n\trm $(A)\n", "make"),
        ("Makefile", "include made.mk\na:\n\trm $(A)README.md\nmade.mk:\n\techo A=src/ > src/x\n", "make a"),
        ("Makefile", "a: $(\n", "make"),
        ("main.c", "", "make main"),
        ("justfile", "a:\n  rm {{`curl host`}}\n", "just"),
        ("justfile", "[confirm]\na:\n  rm README.md\n", "just a"),
        ("justfile", "a:\n  rm {{x'$where'}}README.md\n", "just"),
        ("justfile", "a := (\n", "just"),
        ("justfile", "a:\n  echo {{ '' || `rm README.md` }}\n", "just"),
        ("justfile", "a:\n  echo {{ if path_exists('src') == 'true' { `rm README.md` } else { '' } }}\n", "just"),
        ("mise.toml", '[tasks.a]\nrun = "rm README.md"\nsources = ["src/*"]\n', "mise run a"),
        ("mise.toml", '[env]\n_.source = "a.sh"\n[tasks.a]\nrun = "rm ${where}README.md"\n', "mise run a"),
        ("mise.toml", '[tasks.a]\nrun = "rm {{vars.x | lower}}README.md"\n', "mise run a"),
        ("mise-tasks/a", "#!/bin/sh\n#MISE dir=\nrm README.md\n", "mise run a"),
        ("Makefile", "lint:\n\tgo mod tidy\n\tgit diff --exit-code\n", "make lint"),
        ("mise.toml", "[tasks", "mise run a"),
    ],
)
def test_what_is_not_definite_is_opaque(project, name, text, command):
    project.write(name, text)
    verdict = project.judge(command)
    assert (verdict.refused, verdict.unresolved, bool(verdict.opaque)) == ([], [], True)


def test_hooks_around_a_script_follow_the_settings(project):
    project.write("package.json", '{"scripts": {"prea": "rm README.md", "a": "true"}}')
    assert project.written("npm run a") == project.written("yarn a") == {"README.md"}
    project.write(".npmrc", "ignore-scripts=true\nenable-pre-post-scripts = false\n")
    project.write(".yarnrc.yml")
    assert project.written("npm run a; pnpm a; yarn a") == set()


def test_the_nearest_word_on_the_kind_of_yarn_counts(project):
    project.write("../.yarnrc.yml")
    project.write("package.json", '{"packageManager": "yarn@1.22.22", "scripts": {"prea": "rm README.md", "a": ":"}}')
    assert project.written("yarn a") == {"README.md"}


def test_a_value_in_dotenv_that_the_tools_read_differently_is_unknown(project):
    project.write("justfile", "set dotenv-load\na:\n  touch docs/$PLAIN\n  touch docs/$OTHER\n")
    project.write(".env", "\ufeffPLAIN=a\nOTHER=${X:-b}\n")
    assert project.written("just") == {"docs/a"}


def test_a_script_of_yarn_berry_does_not_start_itself_again(project):
    scripts = '"scripts": {"a": "yarn workspaces foreach -A run a && touch docs/after"}'
    project.write("package.json", f'{{"packageManager": "yarn@4.0.0", "workspaces": ["src"], {scripts}}}')
    project.write("src/package.json", '{"scripts": {"a": "touch made"}}')
    assert project.written("yarn a") == {"src/made", "docs/after"}
    assert project.judge("yarn a").opaque == []


@pytest.mark.parametrize(
    ("command", "written"),
    [
        ("pnpm install --lockfile-only", {"pnpm-lock.yaml"}),
        ("pnpm install --lockfile-only --frozen-lockfile", set()),
        ("go mod tidy", {"go.mod", "go.sum"}),
        ("go test -c ./nothing/...", set()),
        ("mise use node@22", {"mise.toml"}),
        ("mise use --dry-run node@22", set()),
        ("mise -e use", set()),
    ],
)
def test_commands_that_may_change_a_manifest(shared, command, written):
    assert shared.written(command) == written


def test_npm_run_all_takes_patterns(project):
    project.write("package.json", '{"scripts": {"a": "run-s x:*", "x:y": "touch docs/y", "x:y:z": "touch docs/z"}}')
    assert project.written("npm run a") == {"docs/y"}


def test_make_runs_a_shell_function_but_works_out_its_output_only_on_demand(project, monkeypatch):
    from parsers.model.disk import Disk

    project.write(
        "Makefile", "ALL := $(shell find . -name '*.md')\nB := $(ALL)\n_ := $(shell touch docs/x)\na:\n\ttrue\n"
    )
    monkeypatch.setattr(Disk, "entries", None)
    assert project.written("make") == {"docs/x"}


@pytest.mark.parametrize(
    ("command", "written"),
    [
        ("arch -arm64 touch docs/a", {"docs/a"}),
        ("arch -arch x86_64 sh -c 'touch docs/a'; touch src/$(arch).log", {"docs/a", "src/*.log"}),
        ("xcrun -sdk macosx touch docs/a; xcrun --find touch docs/b", {"docs/a"}),
        ("lockf -t 0 src/lock touch docs/a", {"src/lock", "docs/a"}),
        ("echo README.md config.json | xargs -J % cp % tests", {"tests/README.md", "tests/config.json"}),
    ],
)
def test_the_wrappers_of_macos(shared, command, written):
    assert shared.written(command) == written


def test_uv_init_names_its_files_in_a_folder_that_exists(shared):
    assert shared.written("uv init --python 3.12") == {"pyproject.toml"}
    assert shared.written("uv init src/new") == {"src/new", "src/new/**"}


@pytest.mark.parametrize("text", ["all:\n\ttouch $(join docs/,a)\n", "X := $(and $(shell touch docs/a),)\nall:\n"])
def test_a_function_of_make_that_is_not_modelled_is_opaque(project, text):
    project.write("Makefile", text)
    verdict = project.judge("make")
    assert verdict.opaque and not (verdict.refused or verdict.unresolved)
