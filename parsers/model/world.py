"""What one analysis shares: the machine, the simulated disk, the effects found, and the work spent."""

from __future__ import annotations

from collections.abc import Callable, Mapping

from parsers import effects, limits
from parsers.effects import Effects, Opaque, Unresolved, Write
from parsers.machine import Machine
from parsers.model.disk import Disk
from parsers.text import holes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, TypeVar

    from parsers.programs.files.archives import Member
    from parsers.programs.git.repository import Repository
    from parsers.shell.syntax.tree import Command

    Value = TypeVar("Value")

# Exit statuses are the usual numbers, or one of these.
OK, FAILED = 0, 1
LIKELY = -1  # succeeds unless something that we do not model goes wrong
UNDECIDED = -2


class World:
    def __init__(self, machine: Machine, declared_programs: Mapping[str, Mapping[str, Any]]) -> None:
        self.machine = machine
        self.declared_programs = declared_programs
        self.effects = Effects()
        self.disk = Disk(machine, self.unknown)
        self.repositories: dict[tuple[str, ...], Repository | None] = {}
        self.git_bookkeeping: list[Callable[[], None]] = []  # earlier steps, until a later one depends on them
        self.git_settings: dict[str, str] = {}
        self.has_git_changed = False
        self.queries = 0
        self.functions: list[Command] = []  # the bodies of those that were passed to another shell
        self.archives: dict[int, Callable[[], list[Member] | None]] = {}  # made by earlier steps, by their stream
        self.script = ""  # the script from the disk that is being read, where only definite writes count
        self.doubt = 0  # how many undecided conditions guard this step within that script
        self.steps = 0
        self.likely_failures = 0  # a command during which this grows has an undecided status
        self._depth = 0
        self._serial = 0
        self._holes: dict[tuple[str, str], str] = {}

    def unknown(self, description: str, reason: str = effects.DYNAMIC) -> str:
        """A hole that may stand for anything. The description is what a block will show."""
        key = (reason, holes.display(description[:200]))
        if key not in self._holes:
            if len(self._holes) >= holes.KIND_SIZE - 1:
                key = (effects.DYNAMIC, "a value that is known only when the command runs")
            self._holes.setdefault(key, chr(holes.FIRST_OPEN + len(self._holes)))
        return self._holes[key]

    def is_past_limit(self, hole: str) -> bool:
        return any(character == hole and key[0] == effects.LIMIT for key, character in self._holes.items())

    def fresh_name(self) -> str:
        return chr(holes.FIRST_FRESH + self.serial() % holes.KIND_SIZE)

    def serial(self) -> int:
        self._serial += 1
        return self._serial

    def write(self, write: Write) -> None:
        if self.script and (self.doubt or (write.members is None and holes.DEEP in write.path)):
            self.opaque(self.script)
        else:
            self.effects.add(write)

    def unresolved(self, text: str, via: str, reason: str = effects.DYNAMIC) -> None:
        """Record a write to `text`, naming the unknown piece in it if there is one."""
        if self.script:
            self.opaque(self.script)
            return
        if hole := holes.open_hole(text):
            described = (key for key, character in self._holes.items() if character == hole)
            reason, text = next(described, (reason, "output that depends on an undecided condition"))
        self.effects.add(Unresolved(reason, holes.display(text), via))

    def opaque(self, name: str, disturbs: bool = True) -> int:
        self.effects.add(Opaque(self.describe(name)))
        self.disk.is_disturbed |= disturbs
        return UNDECIDED

    def describe(self, text: str) -> str:
        if holes.is_known(text):
            return text
        return holes.display(text.translate({ord(hole): key[1] for key, hole in self._holes.items()}))

    def step(self) -> None:
        self.steps += 1
        limits.STEPS.check(self.steps)

    @property
    def can_unroll(self) -> bool:
        """Loops stop unrolling well before the last step, so that the rest of the command is still read."""
        return self.steps < limits.STEPS.most // 2

    def nested(self, action: Callable[[], Value]) -> Value:
        self._depth += 1
        try:
            limits.NESTING.check(self._depth)
            return action()
        finally:
            self._depth -= 1

    def doubting(self, is_doubtful: bool, action: Callable[[], Value]) -> Value:
        self.doubt += is_doubtful
        try:
            return action()
        finally:
            self.doubt -= is_doubtful

    def possibly(self, action: Callable[[], Value]) -> Value:
        """Run a step under a condition that cannot be decided."""
        return self.perhaps(lambda: self.doubting(True, action))

    def perhaps(self, action: Callable[[], Value]) -> Value:
        """Run a step whose changes later steps cannot count on."""
        branch = self.disk.branch
        self.disk.branch = (*branch, self.serial())
        try:
            return action()
        finally:
            self.disk.branch = branch

    def reading_script(self, name: str, action: Callable[[], Value], otherwise: Value) -> Value:
        outer = self.script, self.doubt
        self.script, self.doubt = name, self.doubt if self.script else 0
        steps = self.steps
        try:
            return action()
        except limits.LimitExceeded:
            # Too long to read to its end. One such script leaves room for the rest of the command.
            self.steps = min(self.steps, steps + limits.STEPS.most * 3 // 4)
            self.opaque(name)
            return otherwise
        finally:
            self.script, self.doubt = outer

    def as_of_now(self, compute: Callable[[], Value]) -> Callable[[], Value]:
        """Put off a computation, which will still see the disk as it is now."""
        disk = self.disk
        then = disk.time, disk.branch, disk.is_disturbed

        def later() -> Value:
            now = disk.time, disk.branch, disk.is_disturbed
            disk.time, disk.branch, disk.is_disturbed = then
            try:
                return compute()
            finally:
                disk.time, disk.branch, disk.is_disturbed = now

        return later

    def bounded(self, compute: Callable[[], str], description: str) -> str:
        """The text, or a hole if it is past a limit. That blocks only a command that writes there."""
        try:
            return compute()
        except limits.LimitExceeded as error:
            return self.unknown(f"{description} is {error}", effects.LIMIT)
