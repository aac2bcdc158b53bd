"""The settings that one git command runs with: the command's own, then those of the files."""

from __future__ import annotations

from parsers.machine import gitquery
from parsers.machine.gitquery import Setting
from parsers.model.call import Call
from parsers.programs.options import Options
from parsers.text import holes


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
    machine = call.world.machine
    if not holes.is_known(folder) or machine.status(folder) is None:
        folder = "/"
    reply = gitquery.ask(folder, ["config", "-z", "--get", "--", key], machine.environment, gitquery.trust_in(given))
    return None if reply.status == 1 else holes.literal(reply.required()).removesuffix("\0")
