"""What the commands share."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterable
from typing import Any

import click

from guard.clients.registry import session_in_environment
from guard.common import GuardError
from guard.common.checkouts import nearest_holding
from guard.common.text import printable
from guard.conversation.pins import pinned_scopes
from guard.policy import NoPolicy
from guard.policy.boundary import Boundary
from guard.policy.model import Policy, find_root, load_policy


class Failure(click.ClickException):
    exit_code = 2


class Command(click.Command):
    """Turns what goes wrong into a message and status 2, and shows an example in --help."""

    def __init__(self, *arguments: Any, example: str, **keywords: Any) -> None:
        super().__init__(*arguments, **keywords)
        self.epilog = "\b\nExample:\n" + "\n".join(f"  {line}" for line in example.split("\n"))

    def invoke(self, context: click.Context) -> Any:
        try:
            return super().invoke(context)
        except (click.ClickException, click.exceptions.Exit, click.Abort, BrokenPipeError):
            raise
        except (GuardError, OSError) as error:
            if isinstance(error, FileNotFoundError) and error.filename is None:  # from os.getcwd
                raise Failure("the working folder no longer exists") from error
            raise Failure("\n".join(map(printable, str(error).split("\n")))) from error
        except Exception as error:
            raise Failure(f"writeguard {context.info_name} broke, which is a bug: {error!r}") from error


def command(example: str, name: str | None = None, **settings: Any) -> Callable[[Callable[..., None]], Command]:
    return click.command(name, cls=Command, example=example, **settings)


def likely_root() -> str:
    """For the commands that must still work when the policy is gone."""
    try:
        return find_root(os.getcwd())
    except NoPolicy:
        return nearest_holding(os.getcwd(), ".git") or os.getcwd()


def current_policy() -> Policy:
    return load_policy(find_root(os.getcwd()))


def current_boundary() -> Boundary:
    policy = current_policy()
    return Boundary(policy, os.getcwd(), pinned_scopes(policy, session_in_environment()))


def show(lines: Iterable[str]) -> None:
    for line in lines:
        click.echo(line)


def coloured(text: str, colour: str) -> str:
    return text if os.environ.get("NO_COLOR") else click.style(text, fg=colour)


def warn_of(problem: str) -> None:
    if problem:
        click.echo(problem.strip(), err=True)


def progress_bar(length: int, label: str) -> Any:
    return click.progressbar(length=length, label=label, file=sys.stderr)
