"""`zmv pattern replacement`, which renames, copies or links each file that matches."""

from __future__ import annotations

import re
from functools import partial
from itertools import count

from parsers import effects, limits
from parsers.model.files import Files
from parsers.model.world import FAILED, LIKELY, UNDECIDED
from parsers.programs.options import Options, Syntax
from parsers.shell import variables
from parsers.shell.simple import run_program
from parsers.shell.state import State
from parsers.shell.zsh import globs, options, patterns
from parsers.shell.zsh.patterns import CAPTURE_MARK, CapturingTranslation, Unmodelled
from parsers.shell.zsh.qualifiers import Qualifiers
from parsers.text import globbing, holes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from parsers.shell.protocols import Evaluating

_ZMV = Syntax("-o= -p= -P=", stops=True)
_PROGRAMS = {"-M": "mv", "-C": "cp", "-L": "ln"}
_WILDCARD = rf"(?<!\\)(?:\*\*+/|[*?]|{patterns.NUMBER_RANGE}|{globbing.BRACKET})#{{0,2}}"
_OPTIONS = options.DEFAULTS | {"extendedglob"}  # its own, whatever the caller's are


def zmv(evaluator: Evaluating, argv: list[str], state: State) -> list[State]:
    world, found = evaluator.world, _ZMV.scan(argv[1:])
    if len(found.operands) != 2:
        return state.with_status(FAILED)
    try:
        moves = _moves(evaluator, state, found)
    except Unmodelled:
        moves = [(world.unknown(f"{' '.join(argv)}, whose pattern is not modelled"), ".")]
    except limits.LimitExceeded as error:
        moves = [(world.unknown(f"{found.operands[0]} is {error}", effects.LIMIT), ".")]
    if found.has("-n"):
        state.print(world.unknown("the output of `zmv -n`") + "\n")
        return state.with_status(UNDECIDED)
    command = _command(argv[0], found)
    # It does nothing at all if two files would get one name, or if a name is taken.
    files, targets = Files(world, state.cwd, ""), [target for _, target in moves]
    may_refuse = len(set(targets)) < len(targets) or any(files.node(path).exists is not False for path in targets)
    for source, target in moves:
        move = partial(run_program, evaluator, [*command, source, target], state)
        if may_refuse:
            world.may_fail(move)
        else:
            move()
    return state.with_status(UNDECIDED if may_refuse or not moves else LIKELY)


def _command(name: str, found: Options) -> list[str]:
    program = found.value("-p", "-P") or _PROGRAMS.get(found.last_of(*_PROGRAMS), name[1:])
    command = program.split() + (found.value("-o") or "").split()
    if found.has("-s"):
        command.append("-s")
    return command if found.has("-P") else [*command, "--"]


def _moves(evaluator: Evaluating, state: State, found: Options) -> list[tuple[str, str]]:
    pattern, replacement = found.operands
    if not holes.is_definite(pattern):
        raise Unmodelled
    pattern, qualifiers = globs.without_qualifiers(
        pattern, _OPTIONS if found.has("-Q") else frozenset({"extendedglob"})
    )
    if found.has("-w", "-W"):
        pattern = re.sub(_WILDCARD, r"(\g<0>)", pattern)
    if found.has("-W"):
        numbers = count(1)
        replacement = re.sub(_WILDCARD, lambda _: f"${{{next(numbers)}}}", replacement)
    files, wanted = Files(evaluator.world, state.cwd, ""), Qualifiers(qualifiers)
    paths = globs.matches(files, pattern.replace("(**/)", "**/"), _OPTIONS, "D" in wanted.switches)
    paths = [holes.assume_present(path) for path in wanted.selected(files, paths)]
    if "**/" in pattern:
        paths.sort(key=lambda path: path.count("/"), reverse=True)  # a folder is moved after what it holds
    capturing = CapturingTranslation(patterns.without_exclusions(pattern)[0], is_extended=True).whole()
    regex = re.compile(globbing.to_regex(capturing).replace(f"(?:{CAPTURE_MARK}", "("), re.DOTALL)
    moves = [(path, _target(evaluator, state, replacement, path, regex)) for path in paths]
    return [(source, target) for source, target in moves if source != target]


def _target(evaluator: Evaluating, state: State, replacement: str, path: str, regex: re.Pattern[str]) -> str:
    """The replacement sees the path as `$f`, and the text of the pattern's groups as `$1` and on."""
    match = regex.fullmatch(path)
    if match is None or not holes.is_definite(path):
        raise Unmodelled
    evaluator.world.step()
    inner = state.copy()
    inner.options, inner.parameters = _OPTIONS, ("zmv", *match.groups(""))
    variables.unset(inner, "f")
    variables.store(evaluator.world, inner, "f", path)
    return evaluator.expander(inner).expand_again(replacement)
