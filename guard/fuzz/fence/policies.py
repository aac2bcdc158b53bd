"""Strategies for policies about the sandbox's files, and for commands that come with one."""

from __future__ import annotations

import json
from collections.abc import Callable
from dataclasses import replace

from hypothesis import strategies as st

from guard.fuzz.campaign import Families
from guard.fuzz.example import Example
from guard.policy import POLICY_FILE

TEMPORARY_FOLDER = "tmp"  # in the sandbox's home
_PATTERNS = (
    *("*", "/*", "**", "*.txt", "*.py", "/*.txt", "new*", "/[a-c]*", "?.txt", "*e*", "**/f/"),
    *("/d/", "/d/f/", "d/*", "/d/**/*.txt", "/d/e.txt", "/d/new/", "f", "/s p/", "/empty/"),
    *("/a.txt", "b c.txt", "é.txt", "-n", "to-*", "/dangling"),
)
# Where generated commands keep their scripts, and where tools keep their temporary files.
_OUTSIDE = ("~/*.sh", f"~/{TEMPORARY_FOLDER}/")


@st.composite
def policies(draw: st.DrawFn) -> str:
    """Half of them start from everything, as that of a bare `init` does."""
    patterns = st.sampled_from(_PATTERNS)
    exclusions = patterns.map("!{}".format)
    allow = draw(st.sampled_from([[], ["*"]])) + draw(st.lists(patterns | exclusions, max_size=4))
    settings = {
        "allow": allow,
        "protect": draw(st.just([]) | st.lists(patterns, max_size=1)),
        "outside": _OUTSIDE,
        "branch_moves": draw(st.sampled_from(["allow", "check"])),
    }
    return "".join(f"{key} = {json.dumps(value, ensure_ascii=False)}\n" for key, value in settings.items())


def with_policies(examples: Callable[[], st.SearchStrategy[Example] | Families]) -> Families:
    given = examples()
    families = given if isinstance(given, list) else [(1, given)]
    return [(share, st.builds(_under_policy, family, policies())) for share, family in families]


def _under_policy(example: Example, policy: str) -> Example:
    return replace(example, files=(*example.files, (POLICY_FILE, policy)))
