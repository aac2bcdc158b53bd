"""Commands that start a coding client with its hook off, or that give one a prompt in the user's name."""

from __future__ import annotations

import re
from collections.abc import Mapping

from guard.clients import CONVERSATION_VARIABLE, FENCE_VARIABLE, Client
from guard.clients.registry import BY_PROGRAM, RUNNERS, TYPISTS
from guard.common import environment
from parsers.text import holes

_DIRECTIVE = r"""(?i)(?<!\w)@(?:(?:grant|scope):[^\s`]|pause(?![\w/.-]*\w))"""
_WIDENING_DIRECTIVE = r"""(?i)(?<!\w)@(?:grant:[^\s`]|scope:"?all(?![\w/-])|pause(?![\w/.-]*\w))"""
_RUNNER_VERBS = ("exec", "x", "dlx", "run")
# Without their present values a hook would find other settings, other state or a wider scope.
_GUARDS_VARIABLES = (
    "HOME",
    "XDG_STATE_HOME",
    "WRITEGUARD_SCOPE",
    "WRITEGUARD_LAUNCH",
    FENCE_VARIABLE,
    CONVERSATION_VARIABLE,
)
_ONLY_INFORMS = ("--help", "-h", "--version", "-v", "-V")
NOT_THE_AGENTS_WORDS = (
    "only the user can say @grant:, @scope: or @pause, and this would put it in a prompt; leave out the @"
)


def has_directive(text: str) -> bool:
    return "@" in text and re.search(_DIRECTIVE, text) is not None


def objection(argv: list[str], variables: Mapping[str, str | None]) -> str:
    """`variables` are those that the command sets or unsets for the program. Empty if there is nothing to object to."""
    if argv[0] in TYPISTS and any(map(has_directive, argv)):
        return NOT_THE_AGENTS_WORDS
    client, arguments = client_started_by(argv)
    if client is None or (arguments and arguments[-1] in _ONLY_INFORMS):
        return ""
    if switch := unhooking_phrase(client, arguments) or _unhooking_variable(client, variables):
        return (
            f"`{holes.display(switch)}` can leave {client.title} without the guard's hook, which is for the user to do"
        )
    return prompt_objection(argv, "\n".join(arguments))


def prompt_objection(argv: list[str], text: str) -> str:
    """For text that may reach the prompt of a client that this starts. It may narrow a new conversation's scope."""
    client, arguments = client_started_by(argv)
    if client is None:
        return ""
    resumes = any(word.partition("=")[0] in client.resuming_words for word in arguments)
    forbidden = _DIRECTIVE if resumes else _WIDENING_DIRECTIVE
    return NOT_THE_AGENTS_WORDS if re.search(forbidden, text) else ""


def client_started_by(argv: list[str]) -> tuple[Client | None, list[str]]:
    """With the arguments that the client gets."""
    if argv[0] not in RUNNERS:
        return BY_PROGRAM.get(argv[0].removesuffix(".exe")), argv[1:]
    for index, word in enumerate(argv[1:], start=1):
        if not word.startswith("-") and word not in _RUNNER_VERBS:
            return _client_in_package(word), argv[index + 1 :]
    return None, []


def _client_in_package(word: str) -> Client | None:
    """For a package with or without its version, or for a script inside an installed one."""
    name = re.sub(r"(?<=[^/])@[^/]*$", "", word) if "@" in word else word
    for program, client in BY_PROGRAM.items():
        if name == program or f"node_modules/{program}/" in word or word.endswith(f".bin/{program}"):
            return client
    return None


def unhooking_phrase(client: Client, arguments: list[str]) -> str:
    """The arguments that switch the client's hooks off, or "" if none do."""
    words = [part for argument in arguments for part in _option_and_value(argument)]
    for phrase in client.unhooking_words:
        patterns = phrase.split()
        is_option = phrase.startswith("-")  # an option's value follows at once, a subcommand's may come later
        for start in range(len(words)):
            rest = words[start : start + len(patterns)] if is_option else words[start:]
            if _fits(patterns[0], rest[0]) and (found := _in_order(patterns, rest)):
                return " ".join(found)
    return ""


def _option_and_value(argument: str) -> list[str]:
    if argument.startswith("--"):
        return argument.split("=", 1)
    if re.match(r"-\w.", argument):
        return [argument[:2], argument[2:].removeprefix("=")]
    return [argument]


def _fits(pattern: str, word: str) -> bool:
    return re.fullmatch(pattern, word, re.IGNORECASE | re.DOTALL) is not None


def _in_order(patterns: list[str], words: list[str]) -> list[str]:
    """A word for each pattern, or none if one has no word."""
    found: list[str] = []
    for word in words:
        if len(found) < len(patterns) and _fits(patterns[len(found)], word):
            found.append(word)
    return found if len(found) == len(patterns) else []


def _unhooking_variable(client: Client, variables: Mapping[str, str | None]) -> str:
    own = (client.home_variable, client.home_parent_variable, client.prefix_variable, *client.unhooking_variables)
    for name in (*own, *_GUARDS_VARIABLES):
        present = environment.variable(name)
        if name not in variables or (variables[name] or "") == present:
            continue
        if name == "WRITEGUARD_SCOPE" and not present:
            continue  # a new scope only narrows
        return f"unset {name}" if variables[name] is None else f"{name}={variables[name]}"
    return ""
