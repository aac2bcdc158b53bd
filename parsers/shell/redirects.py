"""Redirects: the files they write, and the descriptors they leave."""

from __future__ import annotations

from parsers.machine import ABSENT
from parsers.model import ClosedStream, Stream
from parsers.model.files import Files
from parsers.model.world import FAILED
from parsers.shell.syntax.tree import Redirect
from parsers.text import holes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from parsers.shell.protocols import Expanding
    from parsers.shell.state import State

FIRST_NAMED_DESCRIPTOR = 10
_MOST_DIGITS = 9
_STANDARD_DESCRIPTORS = ("0", "1", "2")  # open unless they were closed; any other is closed unless it was opened


class Redirector:
    """Applies the redirects of one command, as bash does."""

    def __init__(self, expander: Expanding) -> None:
        self.expander = expander
        self.world = expander.world
        self.state = expander.state
        self._may_be_refused = False

    def apply(self, redirects: list[Redirect]) -> list[State]:
        """Returns the state in which one was refused and the command skipped, if that may happen."""
        descriptors, branch = self.state.descriptors, self.world.disk.branch
        for redirect in redirects:
            self._apply(redirect)
        if not self._may_be_refused:
            return []
        skipped = self.state.copy()
        skipped.restore_descriptors(descriptors)
        skipped.branch, self.state.branch = (*branch, self.world.serial()), self.world.disk.branch
        return skipped.with_status(FAILED)

    def _apply(self, redirect: Redirect) -> None:
        if redirect.operator.startswith("<<"):
            self._connect(redirect, self._numbers(redirect, ""), [self._given_text(redirect)])
            return
        targets = [holes.assume_present(field) for field in self._targets(redirect)]
        if not self._can_open(targets):
            self._may_fail()
        streams = [self._open(redirect, target) for target in targets]
        self._connect(redirect, self._numbers(redirect, targets[-1] if targets else ""), streams)

    def _targets(self, redirect: Redirect) -> list[str]:
        """Bash refuses several, but some of them may be absent."""
        return self.expander.fields([redirect.target])

    def _can_open(self, targets: list[str]) -> bool:
        return len(targets) == 1 and all(targets)

    def _may_fail(self) -> None:
        self.world.disk.branch += (self.world.serial(),)  # the rest of the command may not happen
        self._may_be_refused = True

    def _given_text(self, redirect: Redirect) -> Stream:
        if redirect.operator == "<<<":
            return Stream(self.expander.text(redirect.target) + "\n")
        document = redirect.target.document
        return Stream(self.expander.text(document) if document else "")

    def _numbers(self, redirect: Redirect, target: str) -> list[int]:
        """The descriptors that it sets."""
        operator, name = redirect.operator, redirect.descriptor
        if name and name.isdigit():
            return [int(name[:_MOST_DIGITS])]
        if name:
            number = max([FIRST_NAMED_DESCRIPTOR - 1, *self.state.descriptors]) + 1
            self.expander.assign(name, str(number))
            return [number]
        if operator[0] == "&" or (operator == ">&" and not self._is_descriptor(target)):
            return [1, 2]
        return [0] if operator[0] == "<" else [1]

    def _connect(self, redirect: Redirect, numbers: list[int], streams: list[Stream | None]) -> None:
        for number in numbers:
            self._set(number, streams[-1] if streams else None)

    def _set(self, number: int, stream: Stream | None) -> None:
        descriptors = dict(self.state.descriptors)
        if stream is None:
            descriptors.pop(number, None)
        else:
            descriptors[number] = stream
        self.state.descriptors = descriptors

    def _is_descriptor(self, target: str) -> bool:
        return target in ("-", holes.DIGITS) or (target.isascii() and target.removesuffix("-").isdigit())

    def _open(self, redirect: Redirect, target: str) -> Stream | None:
        operator = redirect.operator
        if operator in ("<&", ">&") and self._is_descriptor(target):
            return self._duplicate(redirect, target.removesuffix("-")[:_MOST_DIGITS])
        if operator == "<&" or target.startswith(("/dev/tcp/", "/dev/udp/")):
            self._may_fail()
            return None
        if operator == ">&":
            return self._open_in_place_of_descriptor(redirect, target)
        return self._open_to_read(target) if operator == "<" else self._open_to_write(operator, target)

    def _duplicate(self, redirect: Redirect, number: str) -> Stream | None:
        """Without a number, it closes the descriptor."""
        sets_standard = redirect.descriptor in (None, *_STANDARD_DESCRIPTORS)
        if not number:
            return ClosedStream() if sets_standard else None
        stream = self.state.descriptors.get(int(number)) if number.isdigit() else None
        if isinstance(stream, ClosedStream) or (stream is None and number not in _STANDARD_DESCRIPTORS):
            self._may_fail()
        if stream is None and not sets_standard:
            return Stream(self.world.unknown(f"descriptor {number}"))  # so that it is known to be open
        return stream

    def _open_to_read(self, target: str) -> Stream:
        world = self.world
        files = Files(world, self.state.cwd, "<", self.state.descriptors)
        node = files.node(target)
        may_be_missing = node.kind == ABSENT or (not node.is_certain and world.disk.is_in_doubt(node))
        if may_be_missing and not world.disk.is_disturbed:
            self._may_fail()
        stream = Stream(world.as_of_now(lambda: files.contents(target)))
        place = files.resolve(target)
        if holes.is_definite(place):
            stream.path = place
        return files.stream_at(place) or stream

    def _open_to_write(self, operator: str, target: str) -> Stream:
        files = Files(self.world, self.state.cwd, operator, self.state.descriptors)
        if shared := files.stream_at(target):
            if shared.path:
                files.write(shared.path, appends=True)
            return shared
        if "noclobber" in self.state.options and operator in (">", "&>") and files.node(target).exists is not False:
            self._may_fail()
        failures = self.world.likely_failures
        content = None if operator == "<>" else Stream("", self.state.branch)
        stream = files.write(target, appends=operator.endswith(">>"), content=content)
        was_refused = self.world.likely_failures > failures
        if was_refused and not files.disk.may_differ_unseen(files.node(target)):  # the folder may be there after all
            self._may_fail()
            stream.branch = self.world.disk.branch  # if the file is there at all, the command has run
        return stream

    def _open_in_place_of_descriptor(self, redirect: Redirect, target: str) -> Stream | None:
        """`>& file`. Bash takes it only for standard output, and expands the name a second time."""
        if redirect.descriptor not in (None, "1"):
            self._may_fail()
            return None
        if any(character in target for character in "'\"\\$`~*?[{"):
            self._may_fail()
            self.world.unresolved(f"a second expansion of {target}", ">&")
        return self._open_to_write(">&", target)
