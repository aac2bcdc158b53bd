"""The editors that git starts. A command in their place runs like any other, on a file of git's own."""

from __future__ import annotations

from parsers.machine import FILE, GitFailure
from parsers.model.disk import Node
from parsers.programs.git.bookkeeping import COMMIT_OPTIONS
from parsers.programs.git.invocation import Git
from parsers.programs.options import Options

_MESSAGE_OPTIONS = "-m|--message= -F|--file= -e|--edit --no-edit"
_OPTIONS = {
    "commit": f"{COMMIT_OPTIONS} -e|--edit",
    "tag": f"{_MESSAGE_OPTIONS} -a|--annotate -s|--sign -u|--local-user=",
    "notes": f"{_MESSAGE_OPTIONS} -C|--reuse-message= -c|--reedit-message= --ref=",
    "rebase": "-i|--interactive --edit-todo --continue -x|--exec= -s|--strategy= -X|--strategy-option= --onto=",
    "branch": "--edit-description",
}
_OTHER_OPTIONS = f"{_MESSAGE_OPTIONS} -s|--strategy= -X|--strategy-option= --continue"
# A person works in these, on nothing but the file that git gives them.
_INTERACTIVE = frozenset("vi vim nvim nano pico emacs micro hx code cursor subl mate zed editor".split())


def run_editors(git: Git) -> None:
    options = git.scan(_OPTIONS.get(git.subcommand, _OTHER_OPTIONS))
    try:
        if git.subcommand == "rebase" and options.has("-i", "--edit-todo"):
            _edit_plan(git)
        elif _edits_message(git, options):
            _run(git, _editor(git))
    except GitFailure:
        git.world.opaque(f"the editor of {git.via}")


def _edits_message(git: Git, options: Options) -> bool:
    name = git.subcommand
    if options.has("--dry-run") or options.last_of("-e", "--no-edit") == "--no-edit":
        return False
    if options.has("-e", "--continue", "--edit-description"):
        return True
    has_message = options.has("-m", "-F", "-C")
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
    """The edited plan may reword a commit, which starts the other editor."""
    editor = _editor(git)
    plan_editor = git.call.variable("GIT_SEQUENCE_EDITOR") or git.setting("sequence.editor") or editor
    _run(git, plan_editor)
    if plan_editor != editor and plan_editor not in (":", "true", "cat"):
        git.world.may_be_skipped(lambda: _run(git, editor))


def _editor(git: Git) -> str:
    variable = git.call.variable
    return variable("GIT_EDITOR") or git.setting("core.editor") or variable("VISUAL") or variable("EDITOR") or ""


def _run(git: Git, editor: str) -> None:
    program, _, rest = editor.strip().partition(" ")
    is_interactive = program.rpartition("/")[2] in _INTERACTIVE and rest in ("", "-w", "--wait", "-f", "-nw")
    if editor in ("", ":", "true") or is_interactive:
        return
    repository = git.find_repository()
    if repository is None:
        return
    message = f"{repository.root}/.git/COMMIT_EDITMSG"
    git.world.disk.put(message, Node(FILE))
    argv = ["sh", "-c", f'{editor} "$@"', editor, message]
    git.world.private_writes(message, lambda: git.call.run(argv, repository.root))
