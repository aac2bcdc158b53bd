"""The settings that one git command runs with: the command's own, then those of the files."""

from __future__ import annotations

from parsers.machine import gitquery
from parsers.machine.gitquery import Setting
from parsers.model.call import Call
from parsers.programs.options import Options
from parsers.text import holes

_TRUST_KEYS = ("safe.directory", "safe.barerepository")
_FILE_VARIABLES = ("GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "HOME", "XDG_CONFIG_HOME")


def settings_of_call(call: Call, global_options: Options) -> list[Setting]:
    """From its variables and options, the strongest last. The keys are in lower case."""
    settings = []
    if any(name.startswith("GIT_CONFIG_") for name in call.environment):
        variables = {**call.world.environment, **call.environment}
        settings = gitquery.settings_in({name: value for name, value in variables.items() if value is not None})
    for option, text in global_options.found:
        if option == "-c" and text:
            settings.append(gitquery.parse_setting(text))
        elif option == "--config-env" and text:
            key, _, variable = text.rpartition("=")
            settings.append((key, call.variable(variable) or ""))
    return [(key.lower(), value) for key, value in settings]


def look_up(call: Call, given: list[Setting], folder: str, key: str) -> str | None:
    key = key.lower()
    if (value := dict(given).get(key)) is not None:
        return value
    if not holes.is_known(key):
        return None
    values = _values_in_files(call, folder, key, trust_of(call, given))
    return values[-1] if values else None


def trust_of(call: Call, given: list[Setting]) -> list[Setting]:
    """The command's word on whose repositories git may open. Our queries take over no other setting of it."""
    trust = [(key, value) for key, value in given if key in _TRUST_KEYS and holes.is_known(value)]
    if not _other_files(call):
        return trust
    return [("safe.directory", value) for value in _values_in_files(call, "/", "safe.directory", [])] + trust


def _other_files(call: Call) -> dict[str, str]:
    """The variables by which the command points git at other files of settings."""
    values = {name: call.environment.get(name) for name in _FILE_VARIABLES}
    return {name: value for name, value in values.items() if value and holes.is_known(value)}


def _values_in_files(call: Call, folder: str, key: str, trust: list[Setting]) -> list[str]:
    machine = call.world.machine
    elsewhere = {name: call.files.resolve(path) for name, path in _other_files(call).items()}
    if not holes.is_known(folder) or machine.status(folder) is None:
        folder = "/"
    reply = gitquery.ask(folder, ["config", "-z", "--get-all", "--", key], {**machine.environment, **elsewhere}, trust)
    if reply.status == 1:  # it is not set
        return []
    return holes.literal(reply.required()).split("\0")[:-1]
