"""The outcome of `writeguard diff` for GitHub Actions: annotations, and the job's summary."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from guard.changes.changeset import Outcome
from guard.common.text import counted, printable

MOST_IN_SUMMARY = 500  # GitHub drops a summary of over 1 MiB
_MESSAGE_ESCAPES = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_PROPERTY_ESCAPES = _MESSAGE_ESCAPES | str.maketrans({":": "%3A", ",": "%2C"})


def workflow_commands(outcome: Outcome, is_accepted: bool) -> Iterator[str]:
    """Yield an annotation for each file. No file's name can end one, or start another."""
    if outcome.note:
        yield f"::notice title=writeguard::{outcome.note.translate(_MESSAGE_ESCAPES)}"
    level = "warning" if is_accepted else "error"
    for path, ruling in outcome.refused:
        message = printable(f"{path} may not change: {ruling.reason}").translate(_MESSAGE_ESCAPES)
        yield f"::{level} file={printable(path.translate(_PROPERTY_ESCAPES))},title=writeguard::{message}"
    yield _headline(outcome, is_accepted)


def summary(outcome: Outcome, scope: Sequence[str], is_accepted: bool) -> Iterator[str]:
    """Yield lines of Markdown."""
    yield from ("### writeguard", "", _headline(outcome, is_accepted), "")
    if scope:
        yield from (f"Scope: {', '.join(map(_as_code, scope))}", "")
    if outcome.note:
        yield from (outcome.note, "")
    if outcome.refused:
        yield from ("| File | Why |", "|---|---|")
    for path, ruling in outcome.refused[:MOST_IN_SUMMARY]:
        yield f"| {_as_code(path)} | {_as_code(ruling.reason)} |"
    if len(outcome.refused) > MOST_IN_SUMMARY:
        yield from ("", f"The job's log lists {len(outcome.refused) - MOST_IN_SUMMARY:,} more.")


def _headline(outcome: Outcome, is_accepted: bool) -> str:
    if not outcome.refused:
        return "All changes are in scope."
    return f"{counted(len(outcome.refused), 'change')} outside the scope{', accepted' if is_accepted else ''}."


def _as_code(text: str) -> str:
    """Markdown still reads markup inside <code>, so each character that could start any becomes an entity."""
    characters = (c if c.isalnum() or c in " /.,-" else f"&#{ord(c)};" for c in printable(text, 500))
    return f"<code>{''.join(characters)}</code>"
