"""find: its expression is evaluated on the simulated disk, with tests that may come out unknown."""

from __future__ import annotations

import posixpath
from collections.abc import Callable
from functools import partial

from parsers import effects, limits
from parsers.machine import ABSENT, FOLDER, LINK, UNSURE
from parsers.model.answers import Answer, both, either, negated
from parsers.model.call import Call
from parsers.model.streams import Stream
from parsers.model.world import LIKELY, OK, UNDECIDED, Status
from parsers.programs.find.tests import ARITY, Entry, Test, make_test
from parsers.text import holes

_EXECUTES = ("-exec", "-execdir", "-ok", "-okdir")
_TO_FILE = ("-fprint", "-fprint0", "-fprintf", "-fls")


def find(call: Call) -> Status:
    arguments = call.arguments
    for flag, following in zip(arguments, arguments[1:], strict=False):
        if flag in _TO_FILE:
            call.files.write(following)
    programs = [following for flag, following in zip(arguments, arguments[1:], strict=False) if flag in _EXECUTES]
    if "-delete" in arguments or not all(map(call.world.only_reads, programs)):
        output = _Finder(call).run()
        call.print(output.text)
    else:
        call.print(lambda: _Finder(call).run().text())
    return UNDECIDED if programs else LIKELY


class _Finder:
    def __init__(self, call: Call) -> None:
        self.output = Stream("", call.world.disk.branch)
        self.call = Call(call.world, [call.path], call.cwd, call.environment, {**call.descriptors, 1: self.output})
        self.files = call.files
        self.pending = call.arguments[::-1]
        self.flags: list[str] = []
        self.starts: list[str] = []
        self.depths = {"-mindepth": 0, "-maxdepth": 10**6}
        self.batches: list[tuple[list[str], list[str]]] = []
        self.has_action = False
        self.is_sure = True  # whether all the tests that led to this one were decided
        self.is_pruned = False
        self.is_done = False

    def run(self) -> Stream:
        pending = self.pending
        while pending and (
            pending[-1] in ("-H", "-L", "-P", "-E", "-x", "-s", "-X", "-d", "--") or pending[-1][:2] == "-O"
        ):
            self.flags.append(pending.pop())
        while pending and not (pending[-1].startswith("-") or pending[-1] in ("(", "!")):
            self.starts.append(pending.pop())
        self.flags += [word for word in pending if word in ("-follow", "-depth", "-delete", "-regextype")]
        self.flags += [word for word, before in zip(pending, pending[1:], strict=False) if before == "-regextype"]
        test = self._any() if pending else lambda entry: True
        if not self.has_action:
            test = self._chain([test, self._printer("\n")], both, False)
        world = self.call.world
        try:
            for start in self.starts or ["."]:
                self._visit(test, start, start, 0, "")
        except limits.LimitExceeded as error:
            self.is_sure = False
            test(Entry(self.files, world.unknown(f"`find` is {error}", effects.LIMIT), "", "", 0))
        for command, paths in self.batches:
            if paths:
                self.call.run([*command, *paths])
        return self.output

    def _visit(self, test: Test, start: str, path: str, depth: int, kind: str) -> None:
        files = self.files
        if not kind or kind == LINK:
            follows = "-L" in self.flags or "-follow" in self.flags or (depth == 0 and "-H" in self.flags)
            kind = files.node(path, follow=follows).kind
            kind = files.node(path, follow=False).kind if kind == ABSENT else kind
        if self.is_done or (kind == ABSENT and not files.disk.is_disturbed):
            return
        entry = Entry(files, path, start, "" if kind in (ABSENT, UNSURE) else kind, depth)
        is_post_order = "-depth" in self.flags or "-delete" in self.flags or "-d" in self.flags
        self.is_pruned = False
        if not is_post_order:
            self._apply(test, entry)
        if entry.kind in (FOLDER, "") and not self.is_pruned and depth < self.depths["-maxdepth"]:
            limits.NESTING.check(depth)
            folder = files.resolve(path)
            if not entry.kind or files.disk.node(folder).is_unlisted:
                self._apply(
                    test,
                    Entry(files, posixpath.join(path, holes.DEEP), start, "", max(depth + 1, self.depths["-mindepth"])),
                )
            for name, inner in files.disk.entries(folder).items() if entry.kind else ():
                self._visit(test, start, posixpath.join(path, name), depth + 1, inner)
        if is_post_order:
            self._apply(test, entry)

    def _apply(self, test: Test, entry: Entry) -> None:
        if entry.depth >= self.depths["-mindepth"]:
            self.is_sure = bool(entry.kind)
            test(entry)

    def _take(self, *words: str) -> bool:
        return bool(self.pending and self.pending[-1] in words and self.pending.pop())

    def _any(self) -> Test:
        tests = [self._all()]
        while self.pending and self.pending[-1] in ("-o", "-or", ","):
            if self.pending.pop() == ",":
                tests = [self._chain([self._chain(tests, either, True), lambda entry: False], both, False)]
            tests.append(self._all())
        return self._chain(tests, either, True)

    def _all(self) -> Test:
        tests = []
        while self.pending and self.pending[-1] not in ("-o", "-or", ",", ")"):
            if not self._take("-a", "-and"):
                tests.append(self._primary())
        return self._chain(tests, both, False)

    def _chain(self, tests: list[Test], combine: Callable[[Answer, Answer], Answer], final: bool) -> Test:
        def evaluate(entry: Entry) -> Answer:
            was_sure = self.is_sure
            answer: Answer = not final
            for test in tests:
                answer = combine(answer, test(entry))
                if answer is final:
                    break
                self.is_sure &= answer is not None
            self.is_sure = was_sure
            return answer

        return evaluate

    def _primary(self) -> Test:
        word = self.pending.pop()
        if word in ("!", "-not") and self.pending:
            inner = self._primary()
            return lambda entry: negated(inner(entry))
        if word == "(":
            group = self._any()
            self._take(")")
            return group
        if word in _EXECUTES:
            return self._executor(word)
        count = ARITY.get(word, 1 if word.startswith("-newer") else 0)
        values = [self.pending.pop() if self.pending else "" for _ in range(count)]
        if word in self.depths and values[0].isdigit():
            self.depths[word] = int(values[0])
        if word in ("-print", "-print0", "-printf", "-ls"):
            return self._printer({"-print": "\n", "-print0": "\0"}.get(word), values)
        self.has_action |= word == "-delete" or word in _TO_FILE
        actions = {"-delete": self._delete, "-prune": self._prune, "-quit": self._quit}
        return actions.get(word) or make_test(self.files, word, values, self.flags)

    def _delete(self, entry: Entry) -> Answer:
        def remove() -> None:
            self.files.named("find -delete").remove(entry.path, folders=True)

        if entry.path != ".":
            if self.is_sure:
                remove()
            else:
                self.call.world.may_be_skipped(remove)
        return True

    def _prune(self, entry: Entry) -> Answer:
        self.is_pruned |= self.is_sure
        return True

    def _quit(self, entry: Entry) -> Answer:
        self.is_done |= self.is_sure
        return True

    def _printer(self, ending: str | None, template: list[str] | None = None) -> Test:
        self.has_action = True

        def print_path(entry: Entry) -> Answer:
            text = entry.path + ending if ending else entry.formatted(template[0]) if template else None
            line = self.call.unknown_output() + "\n" if text is None else text
            self.output.write(line if self.is_sure else holes.MAYBE + line, self.output.branch)
            return True

        return print_path

    def _executor(self, word: str) -> Test:
        self.has_action = True
        command: list[str] = []
        while self.pending and self.pending[-1] != ";" and not (self.pending[-1] == "+" and command[-1:] == ["{}"]):
            command.append(self.pending.pop())
        is_batched = bool(self.pending) and self.pending.pop() == "+" and not word.endswith("dir")
        paths: list[str] = []
        self.batches += [(command[:-1], paths)] if is_batched else []

        def execute(entry: Entry) -> Answer:
            world = self.call.world
            if is_batched:
                paths.append(entry.path)
                return True
            if not world.can_unroll and not holes.open_hole(entry.path):
                raise limits.LimitExceeded(str(limits.STEPS))
            folder, name = posixpath.split(entry.path) if word.endswith("dir") else ("", "")
            argv = [part.replace("{}", f"./{name}" if name else entry.path) for part in command]
            run = partial(self.call.run, argv, folder or None)
            status = run() if self.is_sure else world.may_be_skipped(run)
            return status == OK if isinstance(status, int) else None

        return execute
