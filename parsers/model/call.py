"""One run of a program: what a handler is given, and how it runs other programs."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence

from parsers.effects import Run
from parsers.model import ClosedStream, Stream
from parsers.model.files import Files
from parsers.model.world import OK, Status, World
from parsers.text import holes

Environment = Mapping[str, str | None]  # what differs from the machine's; None for a variable that is unset


class Call:
    __slots__ = (
        "arguments",
        "cwd",
        "descriptors",
        "environment",
        "files",
        "has_printed",
        "is_bundled",
        "name",
        "path",
        "record",
        "world",
    )

    def __init__(
        self, world: World, argv: Sequence[str], cwd: str, environment: Environment, descriptors: Mapping[int, Stream]
    ) -> None:
        self.world = world
        self.path = argv[0]
        self.name = argv[0].rpartition("/")[2]
        self.arguments = list(argv[1:])
        self.cwd = cwd
        self.environment = environment
        self.descriptors = descriptors
        self.files = Files(world, cwd, self.name, descriptors)
        self.record = Run(self.path, list(self.arguments), cwd, environment)
        self.has_printed = False
        self.is_bundled = False  # the client's own program of this name runs, not the system's

    def variable(self, name: str) -> str | None:
        if name == "PWD":
            return self.cwd
        return self.environment[name] if name in self.environment else self.world.environment.get(name)

    def input(self, path: str = "-") -> str:
        if path != "-":
            return self.files.contents_or_nothing(path)
        return self.descriptors[0].text() if 0 in self.descriptors else self.world.unknown("standard input")

    def instructions(self, path: str = "-") -> str:
        """Input that says what to do, such as a patch. A line that may be absent counts."""
        return self.input(path).replace(holes.MAYBE, "")

    def unknown_output(self) -> str:
        return self.world.unknown(f"the output of `{self.world.describe(' '.join([self.name, *self.arguments[:8]]))}`")

    def print(self, output: str | Callable[[], str | None]) -> None:
        """Say what goes to standard output. A function is called only if needed, and returns None for unknown."""
        self.has_printed = True
        stream, world = self.descriptors.get(1), self.world
        if stream is None:
            return
        if isinstance(stream, ClosedStream):
            world.likely_failures += 1
        if isinstance(output, str):
            stream.write(output, world.disk.branch)
            return

        def compute() -> str:
            listings = world.disk.listings
            text = output()
            world.has_computed_output = True
            if text and world.disk.listings > listings:
                world.note_listed(text.replace("\0", "\n").split("\n"))
            return self.unknown_output() + "\n" if text is None else text

        stream.write(world.as_of_now(lambda: world.bounded(compute, f"`{self.name}`")), world.disk.branch)

    def print_lines(self, lines: Callable[[], Sequence[str] | None], ending: str = "\n") -> None:
        self.print(lambda: None if (found := lines()) is None else "".join(line + ending for line in found))

    def opaque(self, name: str = "") -> Status:
        return self.world.opaque(name or self.name, cwd=self.cwd)

    def child(
        self,
        argv: Sequence[str],
        cwd: str | None = None,
        environment: Environment | None = None,
        stdin: Stream | None = None,
    ) -> Call:
        """A process that this one starts. Its output stands for this one's."""
        self.has_printed = True
        child = Call(
            self.world,
            [holes.as_argument(argument) for argument in argv],
            self.cwd if cwd is None else self.files.resolve(cwd),
            {**self.environment, **environment} if environment else self.environment,
            {**self.descriptors, 0: stdin} if stdin else self.descriptors,
        )
        child.record.parent = self.record
        return child

    def run(
        self,
        argv: Sequence[str],
        cwd: str | None = None,
        environment: Environment | None = None,
        stdin: Stream | None = None,
    ) -> Status:
        if not argv:
            return OK
        return self.world.nested(lambda: self.world.run_program(self.child(argv, cwd, environment, stdin)))

    def run_shell(self, code: str, cwd: str | None = None) -> Status:
        return self.run(["sh", "-c", "--", code], cwd)
