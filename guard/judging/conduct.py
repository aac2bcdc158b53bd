"""Commands that write nothing out of scope, and yet would weaken the guard."""

from __future__ import annotations

import os
from collections.abc import Iterator

from guard.clients import client_commands
from guard.judging.verdict import DENY, Verdict
from guard.policy.boundary import Boundary
from parsers.effects import Effects
from parsers.text import holes

HARMLESS_COMMANDS = {
    "check",
    "validate",
    "doctor",
    "status",
    "log",
    "report",
    "replay",
    "diff",
    "fuzz",
    "run",
    "scope list",
    "scope route",
    "scope claim",
    "request",
}
_CHANGING_COMMANDS = set("init install uninstall grant scope restore undo pause adopt launch hook".split())
_HOOK_MANAGERS = ("pre-commit", "prek", "lefthook", "husky")
_MAIN_MODULES = {"guard", "guard.__main__", "writeguard"}  # for `python -m`
# The starts of the names of all that may run the guard's code or an installer. No other command loads those checks.
_PYTHON_TOOLS = tuple(
    """
    writeguard py pip uv poetry pdm rye conda mamba micromamba pixi brew apt dnf yum apk pacman zypper port nix mise
    """.split()
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guard.judging.pythons import Program


def judge_conduct(boundary: Boundary, command: str, found: Effects, verdict: Verdict) -> None:
    """Where no policy governs, an agent may still set the guard up, until its command enters a guarded project."""
    governor = _governor(boundary, found)
    objections = list(_objections(governor, command, found)) if governor else []
    if any(argv[0].startswith(_PYTHON_TOOLS) for argv, _ in found.commands):
        from guard.judging.pythons import programs_in

        programs = list(programs_in(found))
        calls = [(argv, program.run.cwd) for program in programs if (argv := _guard_command(boundary, program))]
        verdict.guard_calls += [(argv[1:], cwd) for argv, cwd in calls]
        if governor:
            objections += _python_objections(governor, found, programs)
    for objection in dict.fromkeys(filter(None, objections)):
        verdict.add_objection(objection, DENY)


def _governor(boundary: Boundary, found: Effects) -> Boundary | None:
    """The project whose policy holds for the command, if there is one."""
    if not boundary.policy.is_open or boundary.policy.baselines:
        return boundary
    folders = [*(run.cwd for run in found.runs), *(step.repository for step in found.git if step.repository)]
    return next(filter(None, (boundary.governor(folder, is_folder=True) for folder in folders)), None)


def _objections(boundary: Boundary, command: str, found: Effects) -> Iterator[str]:
    for argv, variables in found.commands:
        if client_commands.may_reach_client(argv[0]):
            yield client_commands.objection(argv, variables) or client_commands.prompt_objection(argv, command)
    skips_hooks = any(operation.skips_hooks for operation in found.git)
    removes_hooks = any(argv[0] in _HOOK_MANAGERS and argv[1:2] == ["uninstall"] for argv, _ in found.commands)
    if (skips_hooks or removes_hooks) and boundary.checkouts.has_commit_check():
        yield "this would skip writeguard's check of the commit; commit without skipping the hooks"


def _python_objections(boundary: Boundary, found: Effects, programs: list[Program]) -> Iterator[str]:
    for program in programs:
        if (argv := _guard_command(boundary, program)) and not _is_harmless(argv[0], argv[1:]):
            yield f"`{holes.display(' '.join(argv[:3]))}` changes the guard, and is for the user to run"
        if not program.is_python or "pip" in program.option("-c"):
            from guard.judging import installers

            yield installers.objection(program)
    if _imports_guard(boundary, found, programs):
        yield "calling writeguard's own code is for the user to do"


def _imports_guard(boundary: Boundary, found: Effects, programs: list[Program]) -> bool:
    """`python -m guard` is judged as the command that it is, and not as an import."""
    run_as_modules = {module for program in programs for module in program.module_call[:1]}
    modules = set(found.imports) - (run_as_modules & _MAIN_MODULES)
    packages = {module.partition(".")[0] for module in modules}
    if "writeguard_launcher" in packages:
        return True
    return "guard" in packages and not _has_own_guard_package(boundary) and any(map(_may_reach_guard, programs))


def _guard_command(boundary: Boundary, program: Program) -> list[str]:
    """The program's name and arguments if it is one of the guard's own, or else nothing."""
    module, *arguments = program.module_call or [""]
    if module in _MAIN_MODULES and _may_reach_guard(program):
        # In a project that has a `guard` of its own, only the guard's own commands are taken for the guard's.
        is_ours = not _has_own_guard_package(boundary) or not _CHANGING_COMMANDS.isdisjoint(arguments[:1])
        name = "writeguard"
    else:
        is_ours = program.name.startswith("writeguard") and not (program.parent and program.parent.module_call)
        name, arguments = program.name, program.arguments
    return [name, *arguments] if is_ours else []


def _may_reach_guard(program: Program) -> bool:
    """Whether this is a Python in which `guard` may be writeguard's package."""
    from guard.judging.pythons import is_guards_environment, is_virtual

    if not program.is_python:
        return False
    folders = [program.path_to(folder) for folder in program.variable("PYTHONPATH").split(":") if folder]
    is_isolated = program.options.has("-I", "-P")
    first = next(filter(_holds_guard_module, [program.run.cwd, *folders]), None)
    if first and not is_isolated:
        return os.path.isfile(f"{first}/writeguard_launcher.py")
    prefix = program.prefix()
    return prefix is None or is_guards_environment(prefix) or not is_virtual(prefix)


def _holds_guard_module(folder: str) -> bool:
    return any(os.path.isfile(f"{folder}/{name}") for name in ("guard.py", "guard/__init__.py"))


def _has_own_guard_package(boundary: Boundary) -> bool:
    return any(os.path.exists(f"{boundary.home}/{name}") for name in ("guard", "guard.py", "src/guard", "src/guard.py"))


def _is_harmless(name: str, arguments: list[str]) -> bool:
    if name != "writeguard":
        return name not in ("writeguard-hook", "writeguard-shell")
    words = [word for word in arguments if not word.startswith("-")]
    if words in ([], ["scope"]):
        return True
    only_helps = arguments[-1] == "--help" and len(words) == len(arguments) - 1
    if only_helps and words[0] not in ("hook", "launch"):
        return True
    if words == ["launch"]:
        return only_helps
    return words[0] in HARMLESS_COMMANDS or " ".join(words[:2]) in HARMLESS_COMMANDS
