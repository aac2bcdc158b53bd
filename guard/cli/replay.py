"""`writeguard replay`."""

import json
import os
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import click

from guard.audit.past import READERS, Past, files_in, transcripts_of
from guard.audit.replay import Group, Replay
from guard.cli.common import command, current_boundary, progress_bar, show
from guard.common import GuardError
from guard.common.text import counted, printable

MOST_PATHS = 5
MOST_REASONS = 10
_TAKES = f"replay takes the transcripts of {' and '.join(READERS)}, and writeguard's logs"


@command("writeguard replay\nwriteguard replay transcripts/ --from /Users/me/app")
@click.argument("paths", metavar="[PATH]...", nargs=-1, type=click.Path(exists=True, path_type=Path))
@click.option("--from", "recorded_at", default="", metavar="FOLDER", help="Where the project was; by default, a guess.")
@click.option("--all", "shows_all", is_flag=True, help="List every path and reason.")
def replay(paths: tuple[Path, ...], recorded_at: str, shows_all: bool) -> None:
    """Judge past tool calls under today's policy. Nothing is run.

    Each PATH is a client's transcript, a writeguard log, or a folder of them. By default, it reads this project's
    transcripts.
    """
    boundary = current_boundary()
    files = files_in(paths) if paths else transcripts_of(boundary.policy.root)
    if not files:
        where = f"no .jsonl file in {', '.join(map(str, paths))}" if paths else f"no transcript of {boundary.home}"
        raise GuardError(f"found {where}; {_TAKES}")
    past, result = Past(), Replay(boundary, os.path.abspath(recorded_at) if recorded_at else "")
    for file in files:
        past.read(file)
    conversations = list(past.conversations.values())
    with progress_bar(sum(map(len, conversations)), "Judging") as bar:
        result.run(conversations, bar.update)
    for line in _left_out(past, result):
        click.echo(printable(line), err=True)
    if not result.calls:
        raise GuardError(f"found no command or edit of this project to judge; {_TAKES}")
    show(map(printable, _findings(result, shows_all)))


def _findings(result: Replay, shows_all: bool) -> Iterator[str]:
    calls = counted(result.calls, "call")
    yield f"{result.stopped:,} of {calls} would be blocked, judged against today's disk and not as it was then."
    for folder, count in result.moved.most_common():
        yield f"Mapped {folder} onto this project, for {counted(count, 'call')}; --from names another folder."
    for folder, group in sorted(result.groups.items(), key=lambda item: -item[1].calls):
        yield from ("", f"{folder}  {counted(group.calls, 'call')}")
        yield from _ranking(group.paths, None if shows_all else MOST_PATHS)
        yield from _advice(group)
    if result.other_reasons:
        yield from ("", "For other reasons")
        yield from _ranking(result.other_reasons, None if shows_all else MOST_REASONS)


def _ranking(counts: Counter[str], most: int | None) -> Iterator[str]:
    shown = counts.most_common(most)
    yield from (f"  {count:5,}  {printable(text, 150 if most else 0)}" for text, count in shown)
    if len(shown) < len(counts):
        yield f"         and {len(counts) - len(shown):,} more, which --all lists"


def _advice(group: Group) -> Iterator[str]:
    if not group.patterns:
        yield "  no pattern in this policy admits these"
    for key, patterns in group.patterns.items():
        spelled = ", ".join(json.dumps(pattern, ensure_ascii=False) for pattern in patterns)
        yield f"  to admit them, add to `{key}`: {spelled}"


def _left_out(past: Past, result: Replay) -> Iterator[str]:
    if past.unreadable_lines:
        yield f"Passed over {counted(past.unreadable_lines, 'line')} that could not be read."
    if empty := past.files_without_calls:
        yield f"Found no tool call in {counted(len(empty), 'file')}, such as {empty[0]}."
    for cause, count in result.unreadable.most_common():
        yield f"Passed over {counted(count, 'call')}: {cause}."
    for folder, count in result.foreign.most_common():
        yield f"Passed over {counted(count, 'call')} of another project, {folder}; --from maps it onto this one."
