"""What GNU tar's `--transform` does to the members of an archive."""

from __future__ import annotations

from collections.abc import Sequence

from parsers.programs.files.archives import Member
from parsers.programs.files.sed_script import Substitution, commands_of, substitution
from parsers.programs.options import Options
from parsers.text import holes


def transformed(members: list[Member] | None, options: Options) -> list[Member] | None:
    """The members under their new names. None unless each edit is a plain substitution."""
    script = ";".join(options.values("--transform"))
    if members is None or options.has("--substitute") or not holes.is_known(script):
        return None
    edits = []
    for command in commands_of(script):
        edit = substitution(command.pattern, command.text, command.flags, is_extended=False)
        if command.letter != "s" or edit is None or command.flags.strip("gi"):
            return None
        edits.append(edit)
    return [
        Member(_edited(edits, member.name), member.is_folder, member.link_target and _edited(edits, member.link_target))
        for member in members
    ]


def _edited(edits: Sequence[Substitution], name: str) -> str:
    for edit in edits:
        if (changed := edit.apply(name)) is not None:
            name = changed
    return name
