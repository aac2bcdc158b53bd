"""sqlite3, judged by its SQL and its dot commands."""

from __future__ import annotations

import re

from parsers.model.call import Call
from parsers.model.world import UNDECIDED, Status
from parsers.programs.options import Options, Syntax
from parsers.text import holes

_SQLITE = Syntax(
    "-cmd= -init= -separator= -newline= -nullvalue= -vfs= -mmap= -maxsize= -readonly -safe -batch -bail -echo -header "
    "-noheader -box -column -csv -html -json -line -list -markdown -quote -table -tabs -ascii -stats -nofollow "
    "-interactive -lookaside== -pagecache==",
    clusters=False,
)
_STRINGS_AND_COMMENTS = r"""(?s)'(?:[^']|'')*'|"[^"]*"|--[^\n]*|/\*.*?\*/"""
_WRITING = r"(?i)\b(?:insert|update|delete|replace(?!\s*\()|create|drop|alter|reindex|analyze|vacuum(?!\s+into))\b"
_WRITING_PRAGMA = (
    r"(?i)pragma\s+(?:\w+\.)?(?:(?:journal_mode|user_version|application_id|auto_vacuum|page_size)\s*[=(]|"
    r"wal_checkpoint|optimize|incremental_vacuum)"
)
_WORD = r"""'[^']*'|"[^"]*"|\S+"""
_WRITES_TARGET = ("output", "once", "backup", "save", "clone", "log", "trace")
_NAMED_FILE = r"(?i)\b(vacuum\s+(?:\w+\s+)?into|attach(?:\s+database)?|writefile\s*\()\s*(?:'([^']*)'(?!\s*\|)|\S)"


@_SQLITE.for_each_reading
def sqlite(call: Call, options: Options) -> Status:
    statements = options.operands[1:] or [call.instructions()]
    session = _Session(call, options.operands[:1])
    start_up = [call.instructions(path) for path in options.values("-init")] + options.values("-cmd")
    session.read("\n".join(start_up + statements))
    if session.may_change_databases and not options.has("-readonly"):
        for database in session.databases:
            call.files.write_if_named(_writable_file(database))
    return UNDECIDED


def _writable_file(database: str) -> str | None:
    path, query = database, ""
    if database.startswith("file:"):
        path, _, query = database.removeprefix("file:").partition("?")
    return None if path == ":memory:" or re.search("mode=(?:ro|memory)|immutable=1", query) else path


class _Session:
    """Reads a script, and records the files other than databases that it writes."""

    def __init__(self, call: Call, databases: list[str]) -> None:
        self.call = call
        self.databases = databases
        self.may_change_databases = False

    def read(self, script: str) -> None:
        for command, rest in re.findall(r"(?m)^\.(\w+)(.*)", script):
            self._read_dot_command(command, rest)
        self._read_sql(re.sub(r"(?m)^\..*", "", script))

    def _read_dot_command(self, command: str, rest: str) -> None:
        call = self.call
        words = [word for word in re.findall(_WORD, rest) if not word.startswith("-")]
        target = words[-1].strip("'\"") if words else ""
        if command in ("shell", "system") or target.startswith("|"):
            call.run_shell(rest.strip().strip("'\"").removeprefix("|"))
        elif command in _WRITES_TARGET and target not in ("stdout", "stderr", "off"):
            call.files.write_if_named(target)
        elif command == "read":
            call.world.nested(lambda: self.read(call.instructions(target)))
        elif command == "open":
            self.databases.append(target)
        if command in ("import", "restore"):
            self.may_change_databases = True

    def _read_sql(self, sql: str) -> None:
        for keyword, literal in re.findall(_NAMED_FILE, sql):
            path = literal or self.call.world.unknown(f"the file after {keyword}")
            if keyword.lower().startswith("attach"):
                self.databases.append(path)
            else:
                self.call.files.write(path)
        statements = re.sub(_STRINGS_AND_COMMENTS, " ", sql).split(";")
        if any(_may_write(statement.strip()) for statement in statements):
            self.may_change_databases = True


def _may_write(statement: str) -> bool:
    if re.match(r"(?i)select|explain|create\s+temp", statement):
        return False
    if holes.open_hole(statement[:1]):
        return True
    return bool(re.search(_WRITING, statement) or re.match(_WRITING_PRAGMA, statement))
