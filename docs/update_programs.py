"""Rewrite the tables in programs.md from the code. Usage: python docs/update_programs.py"""

import hashlib
import json
from collections.abc import Iterable, Mapping
from pathlib import Path

from parsers.dispatch.registry import HANDLERS, READERS
from parsers.programs.git import command as git
from parsers.programs.tables.row import Row, built_in_rows

PAGE = Path(__file__).with_name("programs.md")
CONFIRMED = Path(__file__).parent.parent / "fixtures/programs/confirmed.json"
MARK = "<!-- The rest is written by update_programs.py. -->\n"
# A title for each folder of handlers.
FAMILIES = {
    "output": "Searches, and programs whose output is worked out",
    "find": "Searches, and programs whose output is worked out",
    "runners": "Programs that run another",
    "files": "File tools",
    "git": "Git",
    "packages": "Package managers and compilers",
    "shell": "Shells and interpreters",
    "inline": "Shells and interpreters",
    "tasks": "Task runners",
}


def fingerprint(fields: Mapping[str, object]) -> str:
    """The real program is held to a row's examples, so a row whose examples change counts as confirmed no longer."""
    return hashlib.sha256(json.dumps(fields.get("examples"), sort_keys=True).encode()).hexdigest()[:12]


def _code(names: Iterable[str]) -> str:
    return " ".join(f"`{name}`" for name in names).replace("|", "\\|")


def _handler_lines() -> list[str]:
    families: dict[str, list[str]] = {}
    for name, (module, _) in HANDLERS.items():
        family = module.removeprefix("programs.").partition(".")[0]
        families.setdefault(FAMILIES[family], []).append(name)
    return [
        *(f"| {title} | {_code(sorted(names))} |" for title, names in families.items()),
        f"| Git's subcommands that write | {_code(sorted(' '.join(git.HANDLERS.values()).split()))} |",
    ]


def _row_lines(confirmed: set[str]) -> list[str]:
    kinds: dict[str, list[str]] = {"Formatters": [], "Other writers": [], "Named outputs; the rest is opaque": []}
    formatters, writers, opaque = kinds.values()
    for name, fields in sorted(built_in_rows(None).items()):
        row = Row(name, fields)
        names = opaque if row.opaque else formatters if row.kinds else writers
        names.append(_code([name]) + ("" if name in confirmed else "†"))
    return [f"| {title} | {' '.join(names)} |" for title, names in kinds.items()]


def _confirmed_rows() -> set[str]:
    rows, results = built_in_rows(None), json.loads(CONFIRMED.read_text())
    return {name for name in rows if results.get(name, {}).get("fingerprint") == fingerprint(rows[name])}


def updated_page() -> str:
    rows, confirmed = built_in_rows(None), _confirmed_rows()
    count = len({name.split()[0] for name in rows} | set(HANDLERS))
    lines = [
        "",
        f"{count} programs have a handler or a table row, and {len(READERS)} more are known to write nothing.",
        f"Of the {len(rows)} rows, {len(confirmed)} are confirmed against the real program; † marks the others.",
        "",
        "| Kind | Programs |",
        "|---|---|",
        *_handler_lines(),
        *_row_lines(confirmed),
        f"| Write nothing | {_code(sorted(READERS))} |",
    ]
    return PAGE.read_text().partition(MARK)[0] + MARK + "\n".join(lines) + "\n"


if __name__ == "__main__":
    PAGE.write_text(updated_page())
