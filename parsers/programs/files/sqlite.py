"""sqlite3, judged by its SQL and its dot commands."""

from __future__ import annotations

import re

from parsers.model.call import Call
from parsers.model.world import UNDECIDED, Status
from parsers.programs.options import Syntax
from parsers.text import holes

_SQLITE = Syntax(
    "-cmd= -init= -separator= -newline= -nullvalue= -vfs= -mmap= -maxsize= -readonly -safe", clusters=False
)
_STRINGS_AND_COMMENTS = r"""(?s)'(?:[^']|'')*'|"[^"]*"|--[^\n]*|/\*.*?\*/"""
_WRITING = r"(?i)\b(?:insert|update|delete|replace(?!\s*\()|create|drop|alter|reindex|analyze|vacuum(?!\s+into))\b"
_WRITING_PRAGMA = (
    r"(?i)pragma\s+(?:\w+\.)?(?:(?:journal_mode|user_version|application_id|auto_vacuum|page_size)\s*[=(]|"
    r"wal_checkpoint|optimize|incremental_vacuum)"
)
_NAMED_FILE = r"(?i)\b(vacuum\s+(?:\w+\s+)?into|attach(?:\s+database)?|writefile\s*\()\s*(?:'([^']*)'(?!\s*\|)|\S)"


def sqlite(call: Call) -> Status:
    options = _SQLITE.scan(call.arguments)
    databases, statements = options.operands[:1], options.operands[1:] or [call.input()]
    script = "\n".join([*map(call.input, options.values("-init")), *options.values("-cmd"), *statements])
    changes = _read_script(call, script, databases)
    for database in databases if not options.has("-readonly") else ():
        path, _, query = database[5:].partition("?") if database.startswith("file:") else (database, "", "")
        if changes and path != ":memory:" and not re.search("mode=(?:ro|memory)|immutable=1", query):
            call.files.write(path)
    return UNDECIDED


def _read_script(call: Call, script: str, databases: list[str]) -> bool:
    """Record the other files that it writes, and tell whether it may change its databases."""
    changes = False
    for command, rest in re.findall(r"(?m)^\.(\w+)(.*)", script):
        words = [word.strip("'\"") for word in re.findall(r"""'[^']*'|"[^"]*"|\S+""", rest) if not word.startswith("-")]
        target = "".join(words[-1:])
        if command in ("shell", "system") or target.startswith("|"):
            call.run_shell(rest.strip().strip("'\"").removeprefix("|"))
        elif command in ("output", "once", "backup", "save", "clone", "log", "trace") and target not in (
            "stdout",
            "stderr",
            "off",
        ):
            call.files.write(target)
        elif command == "read":
            changes |= call.world.nested(lambda: _read_script(call, call.input(target), databases))  # noqa: B023
        elif command == "open":
            databases.append(target)
        changes |= command in ("import", "restore")
    sql = re.sub(r"(?m)^\..*", "", script)
    for keyword, path in re.findall(_NAMED_FILE, sql):
        path = path or call.world.unknown(f"the file after {keyword}")
        if keyword.lower().startswith("attach"):
            databases.append(path)
        else:
            call.files.write(path)
    for statement in re.sub(_STRINGS_AND_COMMENTS, " ", sql).split(";"):
        statement = statement.strip()
        if not re.match(r"(?i)select|explain|create\s+temp", statement):
            changes |= bool(
                holes.open_hole(statement[:1]) or re.search(_WRITING, statement) or re.match(_WRITING_PRAGMA, statement)
            )
    return changes
