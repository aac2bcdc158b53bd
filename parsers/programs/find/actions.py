"""What find does to the paths that it selects."""

from __future__ import annotations

import posixpath
from functools import partial

from parsers import limits
from parsers.model import Stream
from parsers.model.answers import Answer
from parsers.model.call import Call
from parsers.model.world import OK, UnknownStatus
from parsers.programs.find.predicates import Entry, Test
from parsers.programs.find.terms import Progress
from parsers.text import holes


class Actions:
    def __init__(self, call: Call, progress: Progress) -> None:
        self.output = Stream("", call.world.disk.branch)
        self._call = Call(call.world, [call.path], call.cwd, call.environment, {**call.descriptors, 1: self.output})
        self._remover = call.files.named("find -delete")
        self._progress = progress
        self._batches: list[tuple[list[str], list[str]]] = []  # each command with the paths gathered for it

    def delete(self, entry: Entry) -> Answer:
        if entry.path == ".":
            return True
        self._call.world.note_listed([entry.path])
        remove = partial(self._remover.remove, entry.path, folders=True)
        if self._progress.is_sure:
            remove()
        else:
            self._call.world.may_be_skipped(remove)
        return True

    def prune(self, entry: Entry) -> Answer:
        if self._progress.is_sure:
            self._progress.is_pruned = True
        return True

    def quit(self, entry: Entry) -> Answer:
        if self._progress.is_sure:
            self._progress.is_done = True
        return True

    def printer(self, word: str, template: str = "") -> Test:
        def print_entry(entry: Entry) -> Answer:
            text = _printed(entry, word, template)
            if text is None:
                text = self._call.unknown_output() + "\n"
            self.output.write(text if self._progress.is_sure else holes.MAYBE + text, self.output.branch)
            return True

        return print_entry

    def executor(self, command: list[str], runs_in_folder: bool) -> Test:
        def execute(entry: Entry) -> Answer:
            world = self._call.world
            if not world.can_unroll and not holes.open_hole(entry.path):
                raise limits.LimitExceeded(str(limits.STEPS))
            world.note_listed([entry.path])
            folder, path = _from_its_folder(entry.path) if runs_in_folder else (None, entry.path)
            run = partial(self._call.run, [word.replace("{}", path) for word in command], folder)
            status = run() if self._progress.is_sure else world.may_be_skipped(run)
            if isinstance(status, UnknownStatus):
                return None
            return status == OK

        return execute

    def gatherer(self, command: list[str]) -> Test:
        """`-exec COMMAND {} +`"""
        paths: list[str] = []
        self._batches.append((command, paths))

        def gather(entry: Entry) -> Answer:
            paths.append(entry.path)
            return True

        return gather

    def run_batches(self) -> None:
        for command, paths in self._batches:
            if paths:
                self._call.world.note_listed(paths)
                self._call.run([*command, *paths])


def _from_its_folder(path: str) -> tuple[str | None, str]:
    """Where `-execdir` runs, and how it spells the path there."""
    folder, name = posixpath.split(path)
    spelled = f"./{name}" if name else path
    return folder or None, spelled


def _printed(entry: Entry, word: str, template: str) -> str | None:
    if word == "-print":
        return entry.path + "\n"
    if word == "-print0":
        return entry.path + "\0"
    return entry.formatted(template) if word == "-printf" else None
