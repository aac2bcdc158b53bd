"""Check the text of one policy or baseline, and turn it into plain data."""

from __future__ import annotations

import difflib
import re
import tomllib
from collections.abc import Collection
from typing import Any

from guard.policy import PolicyError, presets
from guard.policy.pattern_syntax import BadPattern, compile_rule
from guard.policy.patterns import Rule, RuleData
from parsers.programs.tables.row import LIST_FIELDS, OPERANDS

Table = dict[str, Any]
# The values of each setting. Between a policy and a baseline, the earlier one wins.
HARSHEST_FIRST: dict[str, tuple[Any, ...]] = {
    "mode": ("deny", "ask", "warn"),
    "unresolved": ("deny", "ask", "warn"),
    "unsaved": ("deny", "ask", "warn"),
    "opaque": ("deny", "ask", "allow"),
    "branch_moves": ("check", "allow"),
    "require_scope": (True, False),
    "pause": (False, True),
    "defaults": (False, True),
    "diff": (True, False),
    "log_allowed": (True, False),
}
DEFAULTS = {key: values[0] for key, values in HARSHEST_FIRST.items()}
DEFAULTS |= {"opaque": "allow", "require_scope": False, "pause": True, "defaults": True, "log_allowed": False}
_LISTS = ("allow", "protect", "frozen", "generated", "formatted")
KEYS = ("presets", *_LISTS, "outside", *DEFAULTS, "scopes", "subagents", "programs", "mcp")
_ONLY_IN_PROJECTS = ("generated", "formatted", "scopes")
SCOPE_NAME = r"\w(?:[\w.-]*\w)?"
_SCOPE_KEYS = ("allow", "keywords", "context", "agents")
_BACKSLASH_HINT = "folders are separated by /, not by a backslash"


def checked_policy(data: bytes, path: str, is_baseline: bool = False) -> Table:
    """Return every key with its value or default. `given` says where the file sets a setting."""
    text = _decoded(data, path)
    checker = _Checker(text, path)
    policy = checker.policy(_parsed(text, path), is_baseline)
    if checker.problems:
        raise PolicyError(checker.problems)
    return policy


def _decoded(data: bytes, path: str) -> str:
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise PolicyError([f"{path}:{line}: the file is not UTF-8; save it as UTF-8"]) from error


def _parsed(text: str, path: str) -> Table:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        lines = text.split("\n")
        position = re.search(r"at line (\d+)", str(error))
        number = int(position[1]) if position else len(text.splitlines())
        hint = _syntax_hint(str(error), lines[min(number, len(lines)) - 1])
        raise PolicyError([f"{path}:{number}: not valid TOML: {error}{hint}"]) from error


def _syntax_hint(error: str, line: str) -> str:
    if re.search("[\u2018\u2019\u201c\u201d]", line):
        return '; use straight quotes (")'
    if re.search("[\u00a0\u200b]", line):
        return "; the line holds an invisible character, such as a no-break space"
    if "\r" in line.removesuffix("\r"):
        return "; its lines end in CR alone, and must end in LF or CRLF"
    if line.startswith("```"):
        return "; take out the lines of backticks"
    if line.startswith("<<<<<<<"):
        return "; the file has a merge conflict"
    if "\\" in line and ("\\" in error or "hex value" in error):
        return f"; {_BACKSLASH_HINT}"
    return ""


def _key_hint(key: str, keys: Collection[str]) -> str:
    if key in KEYS:
        return "it belongs above the first [table]"
    if nearest := difflib.get_close_matches(key.lower(), keys, 1, 0.5):
        return f"did you mean `{nearest[0]}`?"
    return f"the keys here are {', '.join(keys)}"


class _Checker:
    def __init__(self, text: str, path: str) -> None:
        self._lines = text.split("\n")
        self._path = path
        self.problems: list[str] = []

    def _line(self, place: tuple[str, ...]) -> int:
        """tomllib keeps no positions, so each name on the way down is looked for after the one before."""
        number = 0
        for name in place:
            spelled = "(?:" + "|".join({re.escape(name), re.escape(name.replace("\\", "\\\\"))}) + ")"
            found = re.compile(rf"""^(?:[^#]*[\s\[{{,.=])?(?:{spelled}\s*[=.\]]|"{spelled}"|'{spelled}')""")
            number = next((n for n in range(number, len(self._lines)) if found.search(self._lines[n])), number)
        return number + 1

    def _complain(self, place: tuple[str, ...], message: str) -> None:
        self.problems.append(f"{self._path}:{self._line(place)}: {message}")

    def _table(self, value: object, place: tuple[str, ...], keys: Collection[str] | None = None) -> Table:
        if not isinstance(value, dict):
            self._complain(place, f"`{'.'.join(place)}` must be a table")
            return {}
        for key in value:
            if keys and key not in keys:
                self._complain((*place, key), f"unknown key `{'.'.join((*place, key))}`; {_key_hint(key, keys)}")
        return value

    def _strings(self, table: Table, place: tuple[str, ...], key: str) -> list[str]:
        value = table.get(key, [])
        values = [value] if isinstance(value, str) else value
        if isinstance(values, list) and all(isinstance(item, str) for item in values):
            return values
        self._complain((*place, key), f"`{key}` must be a list of strings")
        return []

    def _rules(self, table: Table, place: tuple[str, ...], key: str) -> list[RuleData]:
        return [rule for text in self._strings(table, place, key) for rule in self._rule(text, text, (*place, key))]

    def _rule(self, pattern: str, written: str, place: tuple[str, ...]) -> list[RuleData]:
        try:
            if re.search(r"[\x00-\x1f]", pattern):  # what TOML makes of `src\tests`
                raise BadPattern(f"it holds a control character; {_BACKSLASH_HINT}")
            return [compile_rule(pattern, self._line((*place, written)))]
        except BadPattern as error:
            self._complain((*place, written), f"bad pattern {written!r} in `{place[-1]}`: {error}")
            return []

    def _outside(self, document: Table) -> list[tuple[str, RuleData]]:
        """Split each entry into the folder that it spells out, whose links are resolved later, and a pattern."""
        places = []
        for text in self._strings(document, (), "outside"):
            body = text.removeprefix("!")
            if not body.startswith(("/", "~", "../")) or "$" in body:
                self._complain(
                    ("outside", text), f"{text!r} in `outside` must start with /, ~/ or ../, and use no variable"
                )
                continue
            base = re.sub(r"(?:/[^/]*[*?\[].*|/+)$", "", body, count=1)
            pattern = f"/base{body[len(base) :]}"
            includes = body == text
            signed = pattern if includes else f"!{pattern}"
            for _, _, regex, line in self._rule(pattern, text, ("outside",)):
                places.append((base or "/", (signed, includes, regex, line)))
        return places

    def _presets(self, document: Table) -> list[tuple[str, int]]:
        """Return each preset's name and line."""
        names = self._strings(document, (), "presets")
        for name in names:
            if name not in presets.NAMES:
                self._complain(("presets", name), f"unknown preset {name!r}; they are {', '.join(presets.NAMES)}")
        return [(name, self._line(("presets", name))) for name in dict.fromkeys(names)]

    def _check_baseline(self, document: Table, allow: list[RuleData]) -> None:
        for key in _ONLY_IN_PROJECTS:
            if key in document:
                self._complain((key,), f"`{key}` belongs in a project's policy, not in a baseline")
        if allow and allow[0][1] and not Rule(allow[0], False).is_everything:
            self._complain(("allow",), 'a baseline can only close paths, so its `allow` starts with "**" or with "!"')

    def _setting(self, table: Table, key: str, options: tuple[Any, ...], place: tuple[str, ...] = ()) -> Any:
        value = table.get(key, options[0])
        if not any(value == option and type(value) is type(option) for option in options):
            spelled = [str(option).lower() if isinstance(option, bool) else f'"{option}"' for option in options]
            self._complain((*place, key), f"`{key}` must be {' or '.join(spelled)}, not {value!r}")
        return value

    def _scope(self, name: str, value: object) -> Table:
        place = ("scopes", name)
        table = self._table(value, place, _SCOPE_KEYS)
        if not re.fullmatch(SCOPE_NAME, name):
            self._complain(place, f"the scope name {name!r} may hold only letters, digits, `-`, `_` and `.`")
        return {
            "keywords": self._strings(table, place, "keywords"),
            "context": self._strings(table, place, "context"),
            "agents": self._strings(table, place, "agents"),
            "allow": self._rules(table, place, "allow"),
            "line": self._line(place),
        }

    def _program(self, name: str, value: object) -> Table:
        place = ("programs", name)
        table = self._table(value, place, (*LIST_FIELDS, "writes", "opaque"))
        fields: Table = {key: " ".join(self._strings(table, place, key)) for key in LIST_FIELDS}
        return fields | {
            "writes": self._setting(table, "writes", tuple(OPERANDS), place),
            "opaque": self._setting(table, "opaque", (False, True), place),
        }

    def policy(self, document: Table, is_baseline: bool) -> Table:
        self._table(document, (), KEYS)
        lists = {key: self._rules(document, (), key) for key in _LISTS}
        if is_baseline:
            self._check_baseline(document, lists["allow"])
        elif "allow" not in document and "scopes" not in document and not self.problems:
            self._complain((), 'the policy has no `allow` key; for example, allow = ["/src/", "/tests/"]')
        tables = {key: self._table(document.get(key, {}), (key,)) for key in ("scopes", "programs", "mcp")}
        most = self._table(document.get("subagents", {}), ("subagents",), ("max_parallel",)).get("max_parallel")
        if most is not None and (type(most) is not int or most < 0):
            self._complain(("subagents", "max_parallel"), f"`max_parallel` must be a whole number, not {most!r}")
        given = [key for key in DEFAULTS if key in document] + ([] if most is None else ["max_parallel"])
        return {
            **lists,
            **{key: self._setting(DEFAULTS | document, key, options) for key, options in HARSHEST_FIRST.items()},
            "given": {key: f"line {self._line((key,))}" for key in given},
            "presets": self._presets(document),
            "outside": self._outside(document),
            "scopes": {name: self._scope(name, value) for name, value in tables["scopes"].items()},
            "programs": {name: self._program(name, value) for name, value in tables["programs"].items()},
            "mcp": {tool: self._strings(tables["mcp"], ("mcp",), tool) for tool in tables["mcp"]},
            "max_parallel": most,
        }
