"""Commands that write nothing out of scope, and yet would weaken the guard."""

from __future__ import annotations

import os
from collections.abc import Iterator

from guard.clients.registry import may_reach_client
from guard.judging import DENY, Verdict
from guard.policy.boundary import Boundary
from parsers.effects import Effects, Run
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


def judge_conduct(boundary: Boundary, command: str, found: Effects, verdict: Verdict) -> None:
    """Where no policy governs, an agent may still set the guard up, until its command enters a guarded project."""
    runs = [run for run in found.runs if run.python or run.name.startswith("writeguard")]
    calls = [(argv, run.cwd) for run in runs if (argv := _guard_command(boundary, run, found))]
    verdict.guard_calls += [(argv[1:], cwd) for argv, cwd in calls]
    if governor := _governor(boundary, found):
        objections = _objections(governor, command, found, [argv for argv, _ in calls])
        for objection in dict.fromkeys(filter(None, objections)):
            verdict.add_objection(objection, DENY)


def _governor(boundary: Boundary, found: Effects) -> Boundary | None:
    """The project whose policy holds for the command, if there is one."""
    if not boundary.policy.is_open or boundary.policy.baselines:
        return boundary
    folders = [*(run.cwd for run in found.runs), *(step.repository for step in found.git if step.repository)]
    return next(filter(None, (boundary.governor(folder, is_folder=True) for folder in folders)), None)


def _objections(boundary: Boundary, command: str, found: Effects, guard_calls: list[list[str]]) -> Iterator[str]:
    for run in found.runs:
        if may_reach_client(run.name):
            from guard.clients import client_commands

            argv = [run.name, *run.arguments]
            yield client_commands.objection(argv, run.environment) or client_commands.prompt_objection(argv, command)
    skips_hooks = any(operation.skips_hooks for operation in found.git)
    removes_hooks = any(run.name in _HOOK_MANAGERS and run.arguments[:1] == ["uninstall"] for run in found.runs)
    if (skips_hooks or removes_hooks) and boundary.checkouts.has_commit_check():
        yield "this would skip writeguard's check of the commit; commit without skipping the hooks"
    for argv in guard_calls:
        if not _is_harmless(argv[0], argv[1:]):
            yield f"`{holes.display(' '.join(argv[:3]))}` changes the guard, and is for the user to run"
    if changes := [(change, run) for run in found.runs for change in run.package_changes]:
        from guard.judging import installers

        yield from (installers.objection(change, run, found) for change, run in changes)
    if _imports_guard(boundary, found):
        yield "calling writeguard's own code is for the user to do"


def _imports_guard(boundary: Boundary, found: Effects) -> bool:
    """`python -m guard` is judged as the command that it is, and not as an import."""
    run_as_modules = {run.python.module for run in found.runs if run.python}
    modules = set(found.imports) - (run_as_modules & _MAIN_MODULES)
    packages = {module.partition(".")[0] for module in modules}
    if "writeguard_launcher" in packages:
        return True
    return "guard" in packages and not _has_own_guard_package(boundary) and _may_reach_guard(found.runs, found)


def _guard_command(boundary: Boundary, run: Run, found: Effects) -> list[str]:
    """The program's name and arguments if it is one of the guard's own, or else nothing."""
    if run.python and run.python.module in _MAIN_MODULES and _may_reach_guard([run], found):
        # In a project that has a `guard` of its own, only the guard's own commands are taken for the guard's.
        arguments = run.python.arguments
        is_ours = not _has_own_guard_package(boundary) or not _CHANGING_COMMANDS.isdisjoint(arguments[:1])
        return ["writeguard", *arguments] if is_ours else []
    is_run_as_module = run.parent and run.parent.python and run.parent.python.module
    return [run.bare_name, *run.arguments] if run.name.startswith("writeguard") and not is_run_as_module else []


def _may_reach_guard(runs: list[Run], found: Effects) -> bool:
    from guard.judging.pythons import may_import_guard

    return any(may_import_guard(run, found) for run in runs)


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
