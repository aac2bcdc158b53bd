"""Check a caller's arguments, and hand them to the judge."""

import os
from collections.abc import Callable, Mapping
from typing import Any

from guard import judging
from guard.changes.losses import judge_losses
from guard.clients.event import encodable
from guard.common import GuardError, environment
from guard.conversation import pins
from guard.judging.edits import judge_paths
from guard.judging.judge import judge_command
from guard.judging.message import explain
from guard.policy import POLICY_FILE
from guard.policy.boundary import Boundary
from guard.policy.model import Policy, find_root, load_policy
from guard.policy.pin import Pins
from guard.state import LAUNCH_VARIABLE, state_folder
from parsers.limits import LimitExceeded
from writeguard._verdict import Unresolved, Verdict, Write

# An environment that leaves these out must not lose the user's pins.
_INHERITED = ("XDG_STATE_HOME", pins.VARIABLE, LAUNCH_VARIABLE)


class Error(Exception):
    """The call could not be judged: a bad argument, or a policy or pin that is missing or broken. Do not run it."""


def check(command: str, cwd: str | os.PathLike[str] | None = None, env: Mapping[str, str] | None = None) -> Verdict:
    """Judge a shell command by the policy that holds in `cwd`, with the project's pins and grants.

    `cwd` and `env` are what the command would be started with, as for `subprocess.run`. Raises `Error`.
    """
    if not isinstance(command, str):
        raise Error(f"the command must be a string, not {type(command).__name__}")

    def judge(boundary: Boundary, folder: str) -> judging.Verdict:
        return judge_losses(boundary, judge_command(boundary, encodable(command), folder), folder)

    return _judge(judge, cwd, env)


def check_path(
    path: str | os.PathLike[str], cwd: str | os.PathLike[str] | None = None, env: Mapping[str, str] | None = None
) -> Verdict:
    """Judge an edit of this file, which need not exist. A relative path starts at `cwd`. Raises `Error`."""
    text = _path_text(path, "the path")
    return _judge(lambda boundary, folder: judge_paths(boundary, [text], folder), cwd, env)


def _judge(judge: Callable[[Boundary, str], judging.Verdict], cwd: object, env: object) -> Verdict:
    def in_environment() -> Verdict:
        folder = _folder(cwd)
        policy = load_policy(find_root(folder))
        boundary = Boundary(policy, folder, _pins_for(policy))
        verdict = judge(boundary, folder)
        _hold_policy(verdict)
        return _public(boundary, verdict)

    try:
        return environment.within(_variables(env), in_environment)
    except Error:
        raise
    except ChildProcessError as error:
        raise Error("git's answer was lost, because this process ignores SIGCHLD or reaps every child") from error
    except (GuardError, LimitExceeded, OSError) as error:
        raise Error(str(error)) from error
    except Exception as error:  # as in the hook, a bug must not let the call run
        raise Error(f"writeguard could not check this call: {error!r}") from error


def _pins_for(policy: Policy) -> Pins:
    """Another HOME brings another state folder with it. The pin that the user has set holds there too."""
    given = pins.pinned_scopes(policy)
    if environment.variable("XDG_STATE_HOME") or state_folder() == environment.within(os.environ, state_folder):
        return given
    own = environment.within(os.environ, lambda: pins.project_pins(policy))
    return Pins([*own, *given.layers])


def _hold_policy(verdict: judging.Verdict) -> None:
    """The hook lets such a move pass and keeps the old policy in force. No hook stands behind this caller."""
    moved = [finding.write.path for finding in verdict.findings if finding.write.is_branch_move]
    if POLICY_FILE in map(os.path.basename, moved):
        verdict.add_objection("this branch move changes the policy file, and is for the user to make", judging.DENY)


def _path_text(path: object, what: str) -> str:
    text = path.__fspath__() if isinstance(path, os.PathLike) else path
    if not isinstance(text, str):
        raise Error(f"{what} must be a string or a path, not {type(text).__name__}")
    if not text or "\0" in text:
        raise Error(f"{what} is empty or holds a NUL character")
    return text


def _folder(cwd: object) -> str:
    folder = os.curdir if cwd is None else _path_text(cwd, "cwd")
    if not os.path.isdir(folder):
        raise Error(f"cwd is not a folder: {folder}")
    try:
        return os.path.realpath(folder)
    except FileNotFoundError as error:
        raise Error("the working folder no longer exists") from error


def _variables(env: object) -> dict[str, str]:
    if env is None:
        return dict(os.environ)
    if not isinstance(env, Mapping):
        raise Error(f"env must be a mapping, not {type(env).__name__}")
    for name, value in env.items():
        _check_variable(name, value)
    return {name: os.environ[name] for name in _INHERITED if name in os.environ} | dict(env)


def _check_variable(name: object, value: object) -> None:
    if not (isinstance(name, str) and isinstance(value, str)):
        raise Error(f"env must map names to strings, and its entry {name!r} does not")
    if not name or "=" in name or "\0" in name + value:
        raise Error(f"env's entry {name!r} has no valid name, or holds a NUL character")
    try:
        os.fsencode(name + value)
    except UnicodeEncodeError as error:
        raise Error(f"env's entry {name!r} cannot be passed to a program: {error.reason}") from error


def _public(boundary: Boundary, verdict: judging.Verdict) -> Verdict:
    fields: dict[str, Any] = verdict.as_json()
    return Verdict(
        decision=fields["decision"],
        message="" if verdict.decision == judging.ALLOW else explain(boundary, verdict),
        writes=[Write(**write) for write in fields["writes"]],
        unresolved=[Unresolved(**item) for item in fields["unresolved"]],
        opaque=fields["opaque"],
        objections=fields["objections"],
    )
