"""What GNU tar's `--transform` and bsdtar's `-s` do to the members of an archive."""

from __future__ import annotations

from parsers.programs.files.archives import Member
from parsers.programs.files.sed_script import ScriptReader, Substitution, substitution
from parsers.programs.options import Options
from parsers.text import holes


class Transformation:
    def __init__(self) -> None:
        self.of_names: list[Substitution] = []
        self.of_link_targets: list[Substitution] = []

    def apply(self, member: Member) -> Member:
        target = member.link_target and _substituted(self.of_link_targets, member.link_target)
        return Member(_substituted(self.of_names, member.name), member.is_folder, target)


def _substituted(edits: list[Substitution], name: str) -> str:
    for edit in edits:
        if (changed := edit.apply(name)) is not None:
            name = changed
    return name


def transformation_of(options: Options) -> Transformation | None:
    """None if the new names cannot be worked out."""
    bsd_scripts = [f"s{_with_ampersands(edit)}" for edit in options.values("--substitute")]
    script = ";".join(options.values("--transform") + bsd_scripts)
    if not holes.is_known(script) or len(bsd_scripts) > 1:  # bsdtar gives each further one only a part of the name
        return None
    return _read(ScriptReader(script))


def _with_ampersands(edit: str) -> str:
    """In bsdtar's replacement, `~` is the match and `&` is plain."""
    pattern, delimiter, rest = edit[1:].partition(edit[:1] or "/")
    return edit[:1] + pattern + delimiter + rest.replace("&", r"\&").replace("~", "&")


def _read(reader: ScriptReader) -> Transformation | None:
    transformation = Transformation()
    usual_scope = "rs"
    while not reader.is_at_end():
        if reader.take("flags="):
            usual_scope = reader.take("[rRsShH]*")
            continue
        if not reader.take("s"):
            return None
        pattern, replacement = reader.pattern_and_replacement()
        flags = reader.take("[gixprRsShH]*")  # with a number, GNU's repeats a part of the name
        edit = substitution(pattern, replacement, flags, is_extended="x" in flags)
        if edit is None:
            return None
        if _is_in_scope("r", usual_scope + flags):
            transformation.of_names.append(edit)
        if _is_in_scope("s", usual_scope + flags):
            transformation.of_link_targets.append(edit)
    return transformation


def _is_in_scope(letter: str, flags: str) -> bool:
    """The letter turns its kind of name on, and its capital turns it off. The last counts."""
    return flags.rfind(letter) > flags.rfind(letter.upper())
