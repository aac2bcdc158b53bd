"""Word the objections to a call that would lose someone's work, each with the ways to go on."""

from __future__ import annotations

import os
import shlex

from guard.changes.discarding import outermost
from guard.common.checkouts import nearest_holding
from guard.common.program import own_command
from guard.common.text import printable
from guard.judging import Finding
from guard.judging.suggestions import grant_patterns, prompt_words
from guard.policy.boundary import Boundary
from guard.policy.patterns import Ruling
from guard.state.dialogs import has_dialog
from parsers.effects import DELETE, Write
from parsers.machine import is_within

MOST_NAMED = 12  # files in a message, and in the commands that it offers


def listed(boundary: Boundary, places: list[str]) -> str:
    names = ", ".join(printable(boundary.shown(place), 200) for place in places[:MOST_NAMED])
    return names if len(places) <= MOST_NAMED else f"{names} and {len(places) - MOST_NAMED:,} more"


def ways_to_a_grant(boundary: Boundary, places: list[str]) -> list[str]:
    """How to have the user open these places. Many files are named by their folders."""
    while len(places) > MOST_NAMED:
        wider = outermost(p if os.path.dirname(p) in (*boundary.roots, "/") else os.path.dirname(p) for p in places)
        if wider == places:
            break
        places = wider
    writes = [Write(place, DELETE, "", os.path.isdir(place)) for place in places]
    patterns = grant_patterns(boundary, [Finding(write, Ruling(False, None)) for write in writes])
    by_prompt = f"- the user can instead reply with: {printable(prompt_words(patterns))}"
    if not has_dialog(boundary.pins.conversation):
        return [by_prompt]
    return [f"- ask the user: {own_command()} request {printable(shlex.join(patterns))} --why 'REASON'", by_prompt]


def about_sweep(boundary: Boundary, places: list[str], cwd: str) -> str:
    lines = [
        f"it would discard unsaved work that this conversation did not write alone: {listed(boundary, places)}",
        "Leave these files out of the command, or go on in one of these ways:",
        f"- stash them first: {_stash_command(places, cwd)}",
        "- if they are meant to go, name each file by itself in the command; a copy is then kept",
        *ways_to_a_grant(boundary, places),
    ]
    return "\n".join(lines)


def _stash_command(places: list[str], cwd: str) -> str:
    top = nearest_holding(os.path.dirname(places[0]), ".git") or cwd
    words = ["git", *([] if top == cwd else ["-C", top]), "stash", "push", "-u"]
    if len(places) <= MOST_NAMED:
        words += ["--", *(os.path.relpath(place, top) for place in places if is_within(place, top))]
    return printable(shlex.join(words), 2000)


def about_uncopyable(boundary: Boundary, causes: dict[str, str]) -> str:
    places = list(causes)
    lines = [
        f"{listed(boundary, places)} would be lost for good: {printable(causes[places[0]])}",
        "Move it aside instead. If it must go:",
        *ways_to_a_grant(boundary, places),
    ]
    return "\n".join(lines)
