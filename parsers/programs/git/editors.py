"""An editor that the command gives to git runs like any other program, on a file of git's own.

It counts whether or not git would start it. The editor of the user's own settings is a person at work.
"""

from __future__ import annotations

import re

from parsers.machine import FILE
from parsers.model import Stream
from parsers.model.disk import Node
from parsers.programs.git.invocation import Git

_VARIABLES = ("GIT_EDITOR", "GIT_SEQUENCE_EDITOR", "VISUAL", "EDITOR")


def run_editors(git: Git) -> None:
    editors = [git.call.environment.get(name) for name in _VARIABLES]
    editors += [value for key, value in git.given_settings() if key in ("core.editor", "sequence.editor")]
    for editor in dict.fromkeys(editors):
        if editor and editor not in (":", "true") and (repository := git.find_repository()):
            _run(git, editor, repository.root)


def _run(git: Git, editor: str, root: str) -> None:
    draft = f"{root}/.git/COMMIT_EDITMSG"  # a stand-in for whichever file git gives to the editor
    git.world.disk.put(draft, Node(FILE, content=Stream(git.world.unknown("the text that git offers") + "\n")))
    argv = ["sh", "-c", f'{editor} "$@"', editor, draft]
    git.world.private_writes(draft, lambda: git.world.may_fail(lambda: git.call.run(argv, root)))
    if git.subcommand == "rebase" and re.search(r"(?:\b|\\n)(?:exec|x) ", f"{editor} {git.files.read(draft)}"):
        git.world.unresolved("the commands that the edited plan runs; give them to `--exec`", git.via)
