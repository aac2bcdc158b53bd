"""What one analysis shares: the machine, the simulated disk, the effects found, and the work spent."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from enum import Enum
from functools import cached_property
from itertools import islice

from parsers import effects, limits
from parsers.effects import Effects, Opaque, Unresolved, Write
from parsers.machine import Machine
from parsers.model import Stream
from parsers.model.disk import Disk
from parsers.text import holes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, TypeVar

    Value = TypeVar("Value")
    Other = TypeVar("Other")


class UnknownStatus(Enum):
    LIKELY = "succeeds unless something that we do not model goes wrong"
    UNDECIDED = "may succeed or fail"


Status = int | UnknownStatus  # how a command exits
OK, FAILED = 0, 1
LIKELY, UNDECIDED = UnknownStatus.LIKELY, UnknownStatus.UNDECIDED
_SHALLOW_SCRIPTS = 4  # levels that are still followed once a deeper script has run past a limit


def is_failure(status: Status) -> bool:
    return isinstance(status, int) and status != OK


class World:
    """`run_program` takes a `Call`. It and `only_reads` are handed in, since they know every family of programs."""

    def __init__(
        self,
        machine: Machine,
        declared_programs: Mapping[str, Mapping[str, Any]],
        run_program: Callable[[Any], Status],
        only_reads: Callable[[str], bool],
    ) -> None:
        self.machine = machine
        self.declared_programs = declared_programs
        self.run_program = run_program
        self.only_reads = only_reads
        self.effects = Effects()
        self.disk = Disk(machine, self.unknown)
        self.budget = limits.Budget(limits.Stopwatch())
        self.script = ""  # the script from the disk that is being read, where only definite writes count
        self.open_conditions = 0  # how many undecided conditions guard this step within that script
        self.likely_failures = 0  # a command during which this grows has an undecided status
        self._depth = 0
        self._script_depth = 0
        self._has_runaway_script = False
        self._serial = 0
        self._holes: dict[tuple[str, str], str] = {}
        self.written: set[str] = set()  # the paths of the writes so far
        # For a path that may be absent, the pattern that matched it and would then be taken for a name itself.
        self.unmatched_patterns: dict[str, str] = {}
        self.truncations: list[tuple[Write, Stream]] = []  # each with the text that replaces the file's
        self.has_computed_output = False
        self._spelled_names: set[str] = set()
        self._recipes: list[str] = []  # the running recipes, the outermost first
        self._diversions: list[tuple[str, list[Write]]] = []
        self._states: dict[type, Any] = {}

    @cached_property
    def environment(self) -> dict[str, str]:
        return {name: holes.literal(value) for name, value in self.machine.environment.items()}

    def state(self, kind: type[Value]) -> Value:
        """This analysis's one object of a class, in which a family of programs keeps what its steps share."""
        if kind not in self._states:
            self._states[kind] = kind()
        state: Value = self._states[kind]
        return state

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

    def note_spelled(self, word: str) -> None:
        """The command spells this word out, so a file of that name counts as named by itself."""
        self._spelled_names.add(word.rstrip("/").rpartition("/")[2])

    def note_listed(self, paths: Iterable[str]) -> None:
        """A glob or a search has found these paths. Writes to them are in bulk, until a word spells them out again."""
        self._spelled_names.difference_update(holes.assume_present(path).rpartition("/")[2] for path in paths)

    def _is_bulk(self, path: str) -> bool:
        """Until the command has listed or read something, every name that it builds comes from its own text."""
        if not holes.is_definite(path):
            return True
        has_looked = self.has_computed_output or self.disk.listings or self.disk.bytes_read
        return bool(has_looked) and path.rpartition("/")[2] not in self._spelled_names

    def mark_emptied_files(self) -> None:
        """Only the end of the command shows that nothing was written after a truncation."""
        for write, stream in self.truncations:
            write.discards |= stream.is_blank()

    def write(self, write: Write) -> None:
        for prefix, writes in self._diversions:
            if write.path.startswith(prefix):
                writes.append(write)
                return
        if self.script and not self._is_definite(write):
            self.opaque(self.script)
            return
        if self._recipes:
            names = dict.fromkeys((self._recipes[0], self._recipes[-1]))
            write.via = f"{' > '.join(names)}: {write.via}"
        write.is_bulk |= self._is_bulk(write.path)
        write.script = self.describe(self.script)
        self.written.add(write.path)
        if len(self.written) % 100 == 0:
            self.step()  # one program may write any number of files
        self.effects.add(write)

    def _is_definite(self, write: Write) -> bool:
        if self.open_conditions:
            return False
        if holes.DEEP not in write.path:
            return True
        # A project's own `format` task goes over all its files, and changes few of them or none.
        return write.members is not None and not (self._recipes and write.formatter)

    def private_writes(self, prefix: str, action: Callable[[], object]) -> list[Write]:
        """Run a step to which a program lends files of its own. Writes to those are returned, and are no effects."""
        writes: list[Write] = []
        self._diversions.append((prefix, writes))
        try:
            action()
        finally:
            self._diversions.pop()
        return writes

    def unresolved(self, text: str, via: str, reason: str = effects.DYNAMIC) -> None:
        """Record a write to `text`, naming the unknown piece in it if there is one."""
        if self.script:
            self.opaque(self.script)
            return
        if hole := holes.open_hole(text):
            described = (key for key, character in self._holes.items() if character == hole)
            reason, text = next(described, (reason, "output that depends on an undecided condition"))
        self.effects.add(Unresolved(reason, holes.display(text), via))

    def opaque(self, name: str, disturbs: bool = True, cwd: str = "") -> Status:
        """Record code that cannot be read. It works in `cwd`, or else where the latest program was started."""
        self.effects.add(Opaque(self.describe(name)))
        self.effects.opaque_folders.update([cwd] if cwd else [run.cwd for run in self.effects.runs[-1:]])
        if disturbs:
            self.disk.is_disturbed = True
        return UNDECIDED

    def describe(self, text: str) -> str:
        if holes.is_known(text):
            return text
        return holes.display(text.translate({ord(hole): key[1] for key, hole in self._holes.items()}))

    def step(self) -> None:
        self.budget.spend()

    @property
    def can_unroll(self) -> bool:
        """Loops stop unrolling well before the last step, so that the rest of the command is still read."""
        return self.budget.is_half_left

    def nested(self, action: Callable[[], Value]) -> Value:
        self._depth += 1
        try:
            limits.NESTING.check(self._depth)
            return limits.with_stack_room(action)
        finally:
            self._depth -= 1

    def under_condition(self, is_undecided: bool, action: Callable[[], Value]) -> Value:
        """Run a step that a condition guards. In a script, the writes under an undecided one are not definite."""
        if not is_undecided:
            return action()
        self.open_conditions += 1
        try:
            return action()
        finally:
            self.open_conditions -= 1

    def may_be_skipped(self, action: Callable[[], Value]) -> Value:
        """Run a step that may not run at all: its writes are not definite, and later steps cannot count on them."""
        return self.may_fail(lambda: self.under_condition(True, action))

    def may_fail(self, action: Callable[[], Value]) -> Value:
        """Run a step that is surely tried, but whose changes later steps cannot count on."""
        branch = self.disk.branch
        self.disk.branch = (*branch, self.serial())
        try:
            return action()
        finally:
            self.disk.branch = branch

    def likely_to_fail(self, action: Callable[[], Value]) -> Value:
        """As `may_fail`, for a step with a visible reason to be refused. Its command's status is undecided too."""
        self.likely_failures += 1
        return self.may_fail(action)

    def reading_script(self, name: str, action: Callable[[], Value], otherwise: Other) -> Value | Other:
        """Read a script from the disk. One that runs past a limit is opaque from there on, and gives `otherwise`."""
        is_deep = self._script_depth >= _SHALLOW_SCRIPTS
        if is_deep and self._has_runaway_script:  # a script that calls itself twice would get there on every branch
            self.opaque(name)
            return otherwise
        outer, branch = (self.script, self.open_conditions), self.disk.branch
        if not self.script:
            self.open_conditions = 0  # the command's own conditions make none of the script's writes less definite
        self.script = name
        self._script_depth += 1
        try:
            return self.budget.with_a_share(action)
        except (limits.LimitExceeded, RecursionError):
            self._has_runaway_script |= is_deep
            self.disk.branch = branch
            self.opaque(name)
            return otherwise
        finally:
            self.script, self.open_conditions = outer
            self._script_depth -= 1

    def reading_recipe(self, name: str, action: Callable[[], Status]) -> Status:
        """A task runner's recipe is read like a script, and its writes carry its name."""
        self._recipes.append(name)
        try:
            return self.reading_script(name, action, UNDECIDED)
        finally:
            self._recipes.pop()

    def as_of_now(self, compute: Callable[[], Value]) -> Callable[[], Value]:
        """Put off a computation, which will still see the disk as it is now."""
        at_that_time = self._this_moment()
        return lambda: at_that_time(compute)

    def _this_moment(self) -> Callable[[Callable[[], Value]], Value]:
        disk = self.disk
        then = disk.time, disk.branch, disk.is_disturbed

        def at_that_time(compute: Callable[[], Value]) -> Value:
            now = disk.time, disk.branch, disk.is_disturbed
            disk.time, disk.branch, disk.is_disturbed = then
            try:
                return compute()
            finally:
                disk.time, disk.branch, disk.is_disturbed = now

        return at_that_time

    def listed_as_of_now(self, listing: Callable[[Other], Iterable[Value]]) -> Callable[[Other], Iterator[Value]]:
        """Put off a listing. Each item is worked out only when it is asked for, from the disk as it is now."""
        at_that_time = self._this_moment()

        def later(argument: Other) -> Iterator[Value]:
            items = at_that_time(lambda: iter(listing(argument)))
            while taken := at_that_time(lambda: list(islice(items, 1))):
                yield from taken

        return later

    def bounded(self, compute: Callable[[], str], description: str) -> str:
        """The text, or a hole if it is past a limit. That blocks only a command that writes there."""
        try:
            return compute()
        except limits.LimitExceeded as error:
            return self.unknown(f"{description} is {error}", effects.LIMIT)
