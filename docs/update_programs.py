"""Rewrite the tables in programs.md from the code. Usage: python docs/update_programs.py"""

import hashlib
import json
from collections.abc import Iterable, Mapping
from pathlib import Path

from parsers.dispatch.registry import HANDLERS, READERS
from parsers.programs.git import command as git
from parsers.programs.tables.row import Row, built_in_rows, spellings

PAGE = Path(__file__).with_name("programs.md")
CONFIRMED = Path(__file__).parent.parent / "fixtures/programs/confirmed.json"
MARK = "<!-- The rest is written by update_programs.py. -->\n"


def fingerprint(fields: Mapping[str, object]) -> str:
    """It changes with a row, which then counts as confirmed no longer."""
    return hashlib.sha256(json.dumps(fields, sort_keys=True).encode()).hexdigest()[:12]


def _code(names: Iterable[str]) -> str:
    return " ".join(f"`{name}`" for name in names).replace("|", "\\|")


def _unasked_writes(row: Row) -> str:
    if row.writes != "none":
        text = f"its operands ({row.writes})"
    elif row.files:
        text = _code(row.files)
    else:
        return ""
    if row.when:
        text += f" with {_code(spellings(row.when))}"
    if row.when and row.when_set:
        text += " or as its configuration says"
    if row.unless or row.unless_value:
        text += f", unless {_code(spellings(row.unless) + row.unless_value)}"
    return text


def _what_it_writes(row: Row) -> str:
    parts = [_unasked_writes(row)]
    if outputs := spellings(row.output + row.output_folder + row.typed_output + row.keyed_output):
        parts.append(f"the value of {_code(outputs)}")
    if row.opaque:
        parts.append("the rest is opaque")
    return "; ".join(part for part in parts if part) or "nothing"


def _handler_lines() -> list[str]:
    families: dict[str, list[str]] = {}
    for name, (module, _) in HANDLERS.items():
        families.setdefault(module.removeprefix("programs.").removesuffix(".command"), []).append(name)
    return [
        "| Handler | Programs |",
        "|---|---|",
        *(f"| {name} | {_code(names)} |" for name, names in families.items()),
        f"| git subcommands that write | {_code(' '.join(git.HANDLERS.values()).split())} |",
        f"| write nothing | {_code(sorted(READERS))} |",
    ]


def _confirmed_versions() -> dict[str, str]:
    rows = built_in_rows(None)
    return {
        name: result["version"] or "yes"
        for name, result in json.loads(CONFIRMED.read_text()).items()
        if name in rows and result["fingerprint"] == fingerprint(rows[name])
    }


def updated_page() -> str:
    rows, versions = built_in_rows(None), _confirmed_versions()
    count = len({name.split()[0] for name in rows} | set(HANDLERS))
    lines = [
        "",
        f"{count} programs have a handler or a table row, and {len(READERS)} more are known to write nothing.",
        f"Of the {len(rows)} rows, {len(versions)} are confirmed.",
        "",
        *_handler_lines(),
        "",
        "| Table row | Writes | Confirmed with |",
        "|---|---|---|",
    ]
    for name, fields in sorted(rows.items()):
        lines.append(f"| `{name}` | {_what_it_writes(Row(name, fields))} | {versions.get(name, 'not run')} |")
    return PAGE.read_text().partition(MARK)[0] + MARK + "\n".join(lines) + "\n"


if __name__ == "__main__":
    PAGE.write_text(updated_page())
