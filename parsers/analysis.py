"""The way in: a command and a view of the machine give its effects."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence

from parsers import effects, limits
from parsers.effects import Effects
from parsers.machine import Machine
from parsers.model.files import Files
from parsers.model.world import World
from parsers.shell import BASH, Shell
from parsers.text import holes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def analyse_command(
    command: str,
    cwd: str,
    machine: Machine,
    declared_programs: Mapping[str, Mapping[str, Any]] | None = None,
    shells: Sequence[Shell] = (BASH,),
) -> Effects:
    """The effects of a command line. Where it is not known which shell runs it, the reading of each counts."""
    from parsers.dispatch import only_reads, run_program

    stopwatch = limits.Stopwatch()

    def new_world() -> World:
        world = World(machine, declared_programs or {}, run_program, only_reads)
        world.budget = limits.Budget(stopwatch)
        return world

    command, cwd = holes.literal(command), holes.literal(cwd)
    found, *others = (_read(new_world, command, cwd, shell) for shell in shells)
    for other in others:
        found.merge(other)
    return found


def _read(new_world: Callable[[], World], command: str, cwd: str, shell: Shell) -> Effects:
    # A first reading keeps its walks short, since most, as in `cat $(find / -name x)`, lead to no write.
    world = new_world()
    world.disk.walking.shorten()
    found = _evaluate(world, command, cwd, shell)
    may_write = found.unresolved or found.opaque or any(write.path != "/dev/null" for write in found.writes)
    if world.disk.walking.was_exceeded and may_write:
        world = new_world()
        found = _evaluate(world, command, cwd, shell)
    # The members of folders are listed later, with budgets of their own.
    world.budget, world.disk.walking = limits.Budget(limits.Stopwatch()), limits.WalkBudget()
    return found


def _evaluate(world: World, command: str, cwd: str, shell: Shell) -> Effects:
    from parsers.shell.evaluator import run_command_line

    try:
        limits.with_stack_room(lambda: run_command_line(world, command, cwd, shell))
    except limits.LimitExceeded as error:
        world.unresolved(f"the command is {error}", "", effects.LIMIT)
    except RecursionError:
        world.unresolved(f"the command is {limits.NESTING}", "", effects.LIMIT)
    world.mark_emptied_files()
    return world.effects


class _ToolFiles(Files):
    """A tool's paths come straight from its input, so none of them holds a hole."""

    def resolve(self, path: str, follow: bool = True) -> str:
        return super().resolve(holes.literal(path), follow)


def analyse_edit(edit: Callable[[Files], object], cwd: str, tool: str, machine: Machine) -> Effects:
    """The effects of a tool that works on files directly."""
    world = World(machine, {}, run_program=lambda call: call.opaque(), only_reads=lambda program: False)
    edit(_ToolFiles(world, world.disk.resolve(holes.literal(cwd)), tool))
    return world.effects
