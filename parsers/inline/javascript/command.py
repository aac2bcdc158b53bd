"""The command lines of Node, Bun and Deno."""

from __future__ import annotations

import re
from functools import partial
from itertools import zip_longest

from parsers.inline.source import run_source
from parsers.model.call import Call
from parsers.model.world import UNDECIDED, Status
from parsers.programs.options import Options, Syntax

_NODE = Syntax(
    "-e|--eval= -p|--print|-pe= -r|--require= --import= --loader= --input-type= --env-file= -C|--conditions= "
    "-c|--check -v|--version --cwd= --run= --test --no-warnings --enable-source-maps --experimental-strip-types",
    stops=True,
)
_INSTALLED_TOOL = r"node_modules/(?:\.bin|[\w-]+/bin)/([\w-]+)(?:\.[cm]?js)?$"


def node(call: Call) -> Status:
    # Before -e, a -p takes no value.
    followed = zip_longest(call.arguments, call.arguments[1:])
    arguments = [word for word, following in followed if (word, following) != ("-p", "-e")]
    return _NODE.run_each_reading(call, arguments, partial(_node, call))


def _node(call: Call, options: Options) -> Status:
    if options.has("-c"):
        return UNDECIDED
    if script := options.value("--run"):
        from parsers.programs.tasks.package_scripts import run_nearest

        return run_nearest(call, "node", script, options.operands)
    if options.has("--test"):
        return call.opaque()
    if options.has("-r", "--import", "--loader"):
        call.opaque()
    if tool := _known_tool(call, options):
        return call.run([tool, *options.operands[1:]])
    return run_source(call, options, options.values("-e", "-p"), partial(_run, call))


def _known_tool(call: Call, options: Options) -> str | None:
    if options.has("-e", "-p") or not options.operands:
        return None
    from parsers.programs.tables.rows import has_row

    tool = re.search(_INSTALLED_TOOL, options.operands[0])
    return tool[1] if tool and has_row(call.world, tool[1]) else None


def _run(call: Call, code: str, argv: list[str]) -> None:
    from parsers.inline.javascript.language import run_javascript

    run_javascript(call, code, argv)


def bun(call: Call) -> Status:
    from parsers.programs.packages.node import bun_runs_code, node_packages

    return node(call) if bun_runs_code(call.arguments) else node_packages(call)


def deno(call: Call) -> Status:
    command, *rest = call.arguments or [""]
    words = [word for word in rest if not word.startswith("-")]
    if command == "fmt":
        return UNDECIDED if "--check" in rest else call.run(["prettier", "--write", *(words or ["."])])
    if command == "eval" and words:
        return call.run(["node", "-e", *words])
    if command == "run" and words:
        return call.run(["node", *words])
    return call.opaque(f"deno {command}")
