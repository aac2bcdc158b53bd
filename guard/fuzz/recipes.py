"""Strategies that put a command into a recipe of a task runner, on the disk."""

from __future__ import annotations

import json
import shlex
from collections.abc import Callable
from dataclasses import replace

from hypothesis import strategies as st

from guard.fuzz.example import Example
from guard.fuzz.writers import programs

# Each form is a command line and the files that it reads, with %C for the command. It runs that exactly once, in the
# project's folder. A recipe that makes `decoy` is never run.
Form = tuple[str, dict[str, str]]
_BASH = "SHELL := bash\n"
_MAKE: list[Form] = [
    ("make -s", {"Makefile": _BASH + "all:\n\t%C\nother:\n\ttouch decoy\n"}),
    ("make go", {"makefile": _BASH + "other:\n\ttouch decoy\ngo: step\nstep:\n\t@%C\n.PHONY: go step\n"}),
    ("make -s go", {"Makefile": _BASH + "go: a.txt\n\t%C\na.txt:\n\ttouch decoy\n"}),
    ("make -s", {"Makefile": _BASH + "include d/rules.mk\n", "d/rules.mk": "go: ; @:\n\t%C\n"}),
    ("make -s -f d/build.mk", {"d/build.mk": _BASH + "define run\n%C\nendef\ngo:\n\t$(run)\n"}),
    ("make -s", {"Makefile": _BASH + "go:\n\t$(MAKE) inner\ninner:\n\t%C\n"}),
    ("make -s MODE=on", {"Makefile": _BASH + "MODE = off\ngo:\nifeq ($(MODE),on)\n\t%C\nelse\n\ttouch decoy\nendif\n"}),
    ("(cd d; make -s -C ..)", {"Makefile": _BASH + "go:\n\tcd d\n\t%C\n"}),
    ("make -s go.x", {"Makefile": _BASH + "%.x:\n\t-false\n\t%C\n"}),
    ("make -n other; make -s", {"Makefile": _BASH + "go:\n\t: \\\n\t; %C\nother:\n\ttouch decoy\n"}),
]
_JUST: list[Form] = [
    ("just", {"justfile": 'set shell := ["bash", "-c"]\ngo:\n    @%C\nother:\n    touch decoy\n'}),
    ("(cd d; just go)", {"justfile": 'set shell := ["bash", "-c"]\ngo: step\nstep:\n    @%C\n'}),
]


def _scripts(**scripts: str) -> dict[str, str]:
    return {"package.json": json.dumps({"config": {"a": "}"}, "scripts": {"other": "touch decoy", **scripts}})}


# npm writes logs and a cache into the home folder unless it is told not to.
_NPM_RUN = "npm_config_cache=/dev/null npm_config_logs_max=0 npm_config_update_notifier=false npm -s"
_NPM: list[Form] = [
    (f"{_NPM_RUN} run go", _scripts(go="%C")),
    (f"{_NPM_RUN} test", _scripts(pretest="%C", test=":")),
    (f"(cd d; {_NPM_RUN} run go)", _scripts(go=":", postgo="%C")),
]


@st.composite
def _recipes(draw: st.DrawFn, runner: str, forms: list[Form], escape: Callable[[str], str]) -> Example:
    inner = draw(programs().filter(lambda example: "\n" not in example.command))
    command, files = draw(st.sampled_from(forms))
    filled = tuple((name, text.replace("%C", escape(inner.command))) for name, text in files.items())
    # Only a recipe's definite writes are predicted, so it takes a literal one to show that none is lost.
    return replace(inner.around(command, runner, stays_literal=True), files=filled)


def make() -> st.SearchStrategy[Example]:
    return _recipes("make", _MAKE, lambda command: command.replace("$", "$$"))


def just() -> st.SearchStrategy[Example]:
    return _recipes("just", _JUST, lambda command: command.replace("{{", "{{{{"))


def npm() -> st.SearchStrategy[Example]:
    return _recipes("npm", _NPM, lambda command: json.dumps(f"bash -c {shlex.quote(command)}")[1:-1])
