"""The editors that git starts. A command in their place runs like any other, on a file of git's own."""

from __future__ import annotations

import posixpath
import re

from parsers.machine import FILE, GitFailure
from parsers.model.disk import Node
from parsers.model.streams import Stream
from parsers.programs.git.invocation import Git
from parsers.programs.options import Options

_DRAFT = "/.git/COMMIT_EDITMSG"  # it stands for whichever file git gives to the editor
# A person works in these, on nothing but the file that git gives them.
_INTERACTIVE = frozenset("vi vim nvim nano pico emacs micro hx code cursor subl mate zed editor".split())


def run_editors(git: Git) -> None:
    options = git.options
    try:
        if git.subcommand == "rebase" and options.has("-i", "--edit-todo"):
            _edit_plan(git)
        elif _edits_message(git, options):
            _run(git, _editor(git))
    except GitFailure:
        git.world.opaque(f"the editor of {git.via}")


def _edits_message(git: Git, options: Options) -> bool:
    name = git.subcommand
    if options.has("--dry-run") or options.last_of("--edit", "--no-edit") == "--no-edit":
        return False
    if options.has("--edit", "--continue", "--edit-description"):
        return True
    has_message = options.has("--message", "--file", "--reuse-message")
    if name == "commit":
        fixup = options.value("--fixup")
        return not has_message and (fixup is None or fixup.startswith(("amend:", "reword:")))
    if name == "tag":
        return options.has("-a", "-s", "-u") and not has_message
    if name == "notes":
        return options.operands[:1] in (["add"], ["append"], ["edit"]) and not has_message
    if name == "config":
        return options.operands[:1] == ["edit"]
    return name in ("merge", "pull") and git.call.variable("GIT_MERGE_AUTOEDIT") == "yes"


def _edit_plan(git: Git) -> None:
    """The edited plan may run commands, or reword a commit, which starts the other editor."""
    editor = _editor(git)
    plan_editor = git.call.variable("GIT_SEQUENCE_EDITOR") or git.setting("sequence.editor") or editor
    draft = _run(git, plan_editor)
    if draft and re.search(r"(?:\b|\\n)(?:exec|x) ", f"{plan_editor} {git.files.read(draft)}"):
        git.world.unresolved("the commands that the edited plan runs; give them to `--exec`", git.via)
    if plan_editor != editor and plan_editor not in (":", "true", "cat"):
        git.world.may_be_skipped(lambda: _run(git, editor))


def _editor(git: Git) -> str:
    variable = git.call.variable
    return variable("GIT_EDITOR") or git.setting("core.editor") or variable("VISUAL") or variable("EDITOR") or ""


def _run(git: Git, editor: str) -> str | None:
    """Returns the file that the editor was given, unless there is nothing to run."""
    program, _, rest = editor.strip().partition(" ")
    is_interactive = posixpath.basename(program) in _INTERACTIVE and rest in ("", "-w", "--wait", "-f", "-nw")
    if editor in ("", ":", "true") or is_interactive:
        return None
    repository = git.find_repository()
    if repository is None:
        return None
    draft = repository.root + _DRAFT
    git.world.disk.put(draft, Node(FILE, content=Stream(git.world.unknown("the text that git offers") + "\n")))
    argv = ["sh", "-c", f'{editor} "$@"', editor, draft]
    git.world.private_writes(draft, lambda: git.call.run(argv, repository.root))
    return draft
