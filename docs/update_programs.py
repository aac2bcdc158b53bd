"""Rewrite the table of programs in programs.md from the code. Usage: python docs/update_programs.py"""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from parsers.dispatch.registry import HANDLERS, READERS
from parsers.programs.git import command as git
from parsers.programs.tables.row import built_in_rows

PAGE = Path(__file__).with_name("programs.md")
MARK = "<!-- The rest is written by update_programs.py. -->\n"


def _code(names: Iterable[str]) -> str:
    return " ".join(f"`{name}`" for name in names).replace("|", "\\|")


def _what_it_writes(row: dict[str, Any]) -> str:
    operands = f"its operands ({row['writes']})" if "writes" in row else _code(row.get("files", "").split())
    operands += f" with {_code(row['when'].replace('=', '').split())}" if "when" in row else ""
    operands += f", unless {_code(row['unless'].replace('=', '').split())}" if "unless" in row else ""
    outputs = _code(f"{row.get('output', '')} {row.get('output_folder', '')}".split())
    return "; ".join(
        filter(None, (operands, outputs and f"the value of {outputs}", "the rest is opaque" * ("opaque" in row)))
    )


def updated_page() -> str:
    rows = built_in_rows(None)
    families: dict[str, list[str]] = {}
    for name, (module, _) in HANDLERS.items():
        families.setdefault(module.removeprefix("programs.").removesuffix(".command"), []).append(name)
    count = len({name.split()[0] for name in rows} | set(HANDLERS))
    lines = [f"\n{count} programs have a handler or a table row, and {len(READERS)} more are known to write nothing.\n"]
    lines += [
        "| Handler | Programs |",
        "|---|---|",
        *(f"| {name} | {_code(names)} |" for name, names in families.items()),
    ]
    lines += [f"| git subcommands that write | {_code(' '.join(git.HANDLERS.values()).split())} |"]
    lines += [f"| write nothing | {_code(sorted(READERS))} |", "", "| Table row | Writes |", "|---|---|"]
    lines += [f"| `{name}` | {_what_it_writes(row)} |" for name, row in sorted(rows.items())]
    return PAGE.read_text().partition(MARK)[0] + MARK + "\n".join(lines) + "\n"


if __name__ == "__main__":
    PAGE.write_text(updated_page())
