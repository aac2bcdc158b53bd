"""The policy's JSON Schema, for editors. Built from the loader's tables, and kept as writeguard.schema.json."""

from __future__ import annotations

from guard.policy import presets
from guard.policy.schema import DEFAULTS, HARSHEST_FIRST, KEYS, SCOPE_NAME, Table
from parsers.programs.tables.row import LIST_FIELDS, OPERANDS

_DESCRIPTIONS = {
    "presets": "Built-in lists of closed, frozen and generated paths.",
    "allow": "What may be written. The last match wins, and `!` takes a path back out.",
    "protect": "Never writable, in any mode, whatever a scope or a grant says.",
    "frozen": "New files may be made here. Those that were there when the conversation began stay as they are.",
    "generated": "Git-ignored output, which stays writable under every pin.",
    "formatted": "Closed files that do not stop a formatter on its way through a folder.",
    "outside": "Writable places outside the project. Each starts with /, ~/ or ../.",
    "mode": "What happens to a write outside the scope.",
    "unresolved": "What happens to a write whose target is unknown.",
    "unsaved": "What happens to a call that would sweep away someone else's unsaved work.",
    "opaque": "What happens to a program whose writes cannot be read.",
    "branch_moves": "Whether the files that a switch, pull, merge, rebase or stash changes are checked.",
    "require_scope": "Only scratch space is writable before a pin or a claim.",
    "pause": "Whether the user may pause the guard.",
    "defaults": "The built-in scratch space.",
    "diff": "The diff check and the journal during conversations.",
    "log_allowed": "Also log the calls that pass.",
    "scopes": "Named parts of the project that a task can be pinned to.",
    "subagents": "Limits on subagents.",
    "programs": "What your own programs write, by name.",
    "mcp": "The fields that hold paths, for each MCP tool.",
}
_STRINGS = {"$ref": "#/definitions/strings"}


def json_schema() -> Table:
    kinds = _kinds()
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "writeguard policy",
        "description": "A project's .writeguard.toml, which needs `allow` or a scope, or a baseline's policy.toml.",
        **_table({key: {"description": _DESCRIPTIONS[key], **kinds.get(key, {"allOf": [_STRINGS]})} for key in KEYS}),
        "definitions": {"strings": _one_or_many({"type": "string"})},
    }


def _kinds() -> dict[str, Table]:
    """The schema of each key that is more than a list of strings."""
    scope = _table(dict.fromkeys(("allow", "keywords", "context", "agents"), _STRINGS))
    fields: Table = dict.fromkeys(LIST_FIELDS, _STRINGS)
    program = _table(fields | {"writes": {"enum": list(OPERANDS)}, "opaque": {"type": "boolean"}})
    settings: dict[str, Table] = {
        key: {"type": "boolean"} if isinstance(values[0], bool) else {"enum": list(values)}
        for key, values in HARSHEST_FIRST.items()
    }
    return {
        **{key: kind | {"default": DEFAULTS[key]} for key, kind in settings.items()},
        "presets": _one_or_many({"enum": list(presets.NAMES)}),
        "outside": _one_or_many({"type": "string", "pattern": r"^!?(/|~|\.\./)[^$]*$"}),
        "scopes": _tables_of(scope) | {"propertyNames": {"pattern": _portable(SCOPE_NAME)}},
        "subagents": _table({"max_parallel": {"type": "integer", "minimum": 0}}),
        "programs": _tables_of(program),
        "mcp": _tables_of(_STRINGS),
    }


def _portable(pattern: str) -> str:
    """Editors take `\\w` for ASCII letters only."""
    letters = "0-9A-Za-z_\u0080-\uffff"
    return "^" + pattern.replace("[\\w", f"[{letters}").replace("\\w", f"[{letters}]") + "$"


def _table(properties: Table) -> Table:
    return {"type": "object", "properties": properties, "additionalProperties": False}


def _tables_of(value: Table) -> Table:
    return {"type": "object", "additionalProperties": value}


def _one_or_many(item: Table) -> Table:
    return {"anyOf": [{"type": "array", "items": item}, item]}
