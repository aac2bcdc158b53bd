"""find: its expression is evaluated on each path of the simulated disk."""

from __future__ import annotations

import posixpath
import re
from itertools import pairwise

from parsers import effects, limits
from parsers.machine import ABSENT, FILE, FOLDER, LINK, UNSURE, child
from parsers.model import Stream
from parsers.model.call import Call
from parsers.model.world import LIKELY, UNDECIDED, Status
from parsers.programs.find.actions import Actions
from parsers.programs.find.expression import DELETES, EXECUTES, WRITES_FILE, Expression
from parsers.programs.find.predicates import Entry
from parsers.programs.find.terms import Progress
from parsers.programs.options import note_unknown_option
from parsers.text import holes

_NOT_ASCII = r"[\x00-\x7f]*+.+"  # as every name is that holds a hole, and so may be any


def find(call: Call) -> Status:
    programs = []
    for word, following in pairwise(call.arguments):
        if word in WRITES_FILE:
            call.files.write(following)
        elif word in EXECUTES:
            programs.append(following)
    deletes = any(word in DELETES for word in call.arguments)
    walk = _Walk(call)
    if deletes or not all(map(call.world.only_reads, programs)):
        call.print(walk.run().text)  # find walks now, for the writes
    else:
        call.print(lambda: walk.run().text())
    if walk.expression.unknown_words:
        return call.opaque()
    return UNDECIDED if programs else LIKELY


class _Walk:
    def __init__(self, call: Call) -> None:
        self.files = call.files
        self.progress = Progress()
        self.actions = Actions(call, self.progress)
        self.expression = Expression(call, self.actions, self.progress)
        names = self.expression.term.acts_on
        choices = [".*"] if names is None else [*names, _NOT_ASCII]
        self.may_act_on = re.compile("|".join(choices), re.DOTALL).fullmatch

    def run(self) -> Stream:
        expression = self.expression
        try:
            for start in expression.starts or ["."]:
                if expression.unknown_words:
                    self._visit_anything(start)
                    continue
                if not self.files.node(start, follow=False).exists:
                    self.files.world.likely_failures += 1
                self._visit_path(start, start, 0, expression.follows_links or expression.follows_starts)
        except limits.LimitExceeded as error:
            self.progress.is_sure = False
            expression.term.test(Entry(self.files, self.files.world.unknown(f"`find` is {error}", effects.LIMIT)))
        self.actions.run_batches()
        return self.actions.output

    def _visit_anything(self, start: str) -> None:
        """An unknown word may change the walk and the other tests, so any path may be selected."""
        note_unknown_option(self.files, self.expression.unknown_words[0])
        self.progress.is_sure = False
        for path in (start, posixpath.join(start, holes.DEEP)):
            self.expression.term.test(Entry(self.files, path, start))

    def _visit_path(self, path: str, start: str, depth: int, follows: bool) -> None:
        """Visit a starting point or a link, of which the disk must be asked."""
        files = self.files
        kind = files.node(path, follow=follows).kind
        if kind == ABSENT:
            kind = files.node(path, follow=False).kind
        if kind != ABSENT or files.disk.is_disturbed:
            self._visit(Entry(files, path, start, UNSURE if kind == ABSENT else kind, depth), files.resolve(path))

    def _visit(self, entry: Entry, place: str) -> None:
        """`place` is where the path leads."""
        expression, progress = self.expression, self.progress
        if progress.is_done:
            return
        for exclusion in expression.exclusions:
            if exclusion.test(entry):
                return
        progress.is_pruned = False
        if not expression.is_post_order:
            self._apply(entry)
        is_deepest = expression.most_depth is not None and entry.depth >= expression.most_depth
        if entry.kind in (FOLDER, UNSURE) and not progress.is_pruned and not is_deepest:
            self._descend(entry, place)
        if expression.is_post_order:
            self._apply(entry)

    def _descend(self, folder: Entry, place: str) -> None:
        files, start, depth = self.files, folder.start, folder.depth + 1
        limits.NESTING.check(folder.depth)
        if folder.kind == UNSURE or files.disk.is_unlisted(place):
            anything = posixpath.join(folder.path, holes.DEEP)
            self._apply(Entry(files, anything, start, UNSURE, max(depth, self.expression.least_depth)))
        if folder.kind == UNSURE:
            return
        prefix, may_act_on = posixpath.join(folder.path, ""), self.may_act_on
        for name, kind in files.disk.entries(place).items():
            if kind == LINK:
                self._visit_path(prefix + name, start, depth, self.expression.follows_links)
            elif kind != FILE or may_act_on(name):
                self._visit(Entry(files, prefix + name, start, kind, depth), child(place, name))

    def _apply(self, entry: Entry) -> None:
        if entry.depth >= self.expression.least_depth:
            self.progress.is_sure = entry.kind != UNSURE and not self.files.is_in_doubt(entry.path)
            self.expression.term.test(entry)
