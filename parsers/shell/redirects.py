"""Redirects: the files they write, and the descriptors they leave."""

from __future__ import annotations

import re

from parsers.model.files import Files
from parsers.model.streams import Stream
from parsers.shell import variables
from parsers.shell.expansion import Expander
from parsers.shell.syntax.parser import parse
from parsers.shell.syntax.tree import Redirect, ShellSyntaxError, Simple
from parsers.text import holes

FIRST_NAMED_DESCRIPTOR = 10


def apply_redirects(expander: Expander, redirects: list[Redirect]) -> None:
    state = expander.state
    for redirect in redirects:
        operator, name = redirect.operator, redirect.descriptor
        target, stream = "", None
        if operator.startswith("<<"):
            word = redirect.target if operator == "<<<" else redirect.target.document
            stream = Stream((expander.text(word) if word else "") + "\n" * (operator == "<<<"))
        else:
            # Bash refuses several fields, while zsh opens them all.
            for target in expander.fields([redirect.target]):
                stream = _open(expander, redirect, holes.assume_present(target))
        numbers = [0 if operator[0] == "<" else 1]
        if name and name.isdigit():
            numbers = [int(name[:9])]
        elif name:
            numbers = [max(FIRST_NAMED_DESCRIPTOR - 1, *state.descriptors, 0) + 1]
            variables.assign(expander.world, state, name, str(numbers[0]))
        elif operator[0] == "&" or (operator == ">&" and not _is_descriptor(target)):
            numbers = [1, 2]
        kept = {number: s for number, s in state.descriptors.items() if number not in numbers}
        state.descriptors = kept | dict.fromkeys(numbers, stream) if stream else kept


def _is_descriptor(target: str) -> bool:
    return target in ("-", holes.DIGITS) or (target.isascii() and target.removesuffix("-").isdigit())


def _open(expander: Expander, redirect: Redirect, target: str) -> Stream | None:
    world, state, operator = expander.world, expander.state, redirect.operator
    if operator in ("<&", ">&"):
        if _is_descriptor(target):
            return state.descriptors.get(int(target.removesuffix("-")[:9])) if target[0].isdigit() else None
        if operator == "<&" or redirect.descriptor not in (None, "1"):
            return None
        _expand_again(expander, target)
    if target.startswith(("/dev/tcp/", "/dev/udp/")):
        return None
    files = Files(world, state.cwd, operator, state.descriptors)
    if operator == "<":
        if files.node(target).exists is False and not world.disk.is_disturbed:
            world.disk.branch += (world.serial(),)  # the rest of the command may not happen
            world.likely_failures += 1
        stream = Stream(world.as_of_now(lambda: files.contents(target)))
        stream.path = place if holes.is_definite(place := files.resolve(target)) else None
        return files.stream_at(place) or stream
    if shared := files.stream_at(target):
        if shared.path:
            files.write(shared.path, appends=True)
        return shared
    if operator == "<>":
        return files.write(target)
    return files.write(target, appends=operator.endswith(">>"), content=Stream("", state.branch))


def _expand_again(expander: Expander, target: str) -> None:
    """Bash expands the file name after `>&` a second time, quotes and substitutions included."""
    if not any(character in target for character in "'\"\\$`~*?[{"):
        return
    spelled = re.sub(r"""[\s;&|<>#](?![^(]*\))""", r"\\\g<0>", target)
    for text in (spelled, spelled + "'", spelled + '"'):
        try:
            command = parse(f": {text}", expander.world.machine.cache_folder)
        except ShellSyntaxError:
            continue
        for path in expander.fields(command.words[1:]) if isinstance(command, Simple) else ():
            Files(expander.world, expander.state.cwd, ">&").write(path)
        return
    expander.world.unresolved(f"a second expansion of {target}", ">&")
