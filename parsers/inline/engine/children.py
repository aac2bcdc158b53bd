"""The programs that the code starts."""

from __future__ import annotations

from parsers.inline.engine.process import Process
from parsers.inline.engine.values import Either, Value, for_each_choice
from parsers.model import Stream
from parsers.model.call import Call


def start(parent: Process, command: Value, cwd: Value = None, stdin: Value = None, environment: Value = None) -> str:
    """Run a list of arguments, or a line of shell. Gives what it prints."""
    output = Stream("", parent.world.disk.branch)
    descriptors = {1: output}
    if stdin is not None:
        descriptors[0] = Stream(parent.text_of(stdin))
    changed = dict(parent.environment.names)
    if isinstance(environment, dict):
        changed |= {name: parent.text_of(value) for name, value in environment.items() if isinstance(name, str)}
    folder = None if cwd is None else parent.text_of(cwd)
    words = command if isinstance(command, list) else ["sh", "-c", "--", command]

    def run(*chosen: Value) -> None:
        variables = dict(parent.process.environment)
        for name, value in zip(changed, chosen[len(words) :], strict=True):
            variables[name] = None if value is None else parent.text_of(value)
        call = Call(parent.world, [parent.process.path], parent.files.cwd, variables, descriptors)
        call.run([parent.text_of(word) for word in chosen[: len(words)]], folder)

    inputs = [*words, *changed.values()]
    if Either in map(type, inputs):
        parent.may_fail_here()  # only one of the commands really runs
    for_each_choice(inputs, run)
    parent.may_fail_here()
    return parent.world.bounded(output.text, "a command's output")
