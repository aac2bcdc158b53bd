"""Speed and memory, as ratios within one run."""

import importlib
import pkgutil
import tempfile
from pathlib import Path

import click
import parts
from bench import Bench

PARTS = [module.name for module in pkgutil.iter_modules(parts.__path__)]
CASES = sorted((Path(__file__).parent.parent / "fixtures/cases").glob("*.jsonl"))


@click.command()
@click.argument("commands", nargs=-1, type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--only", multiple=True, type=click.Choice(PARTS), help="Run this part. May be repeated.")
def main(commands: tuple[Path, ...], only: tuple[str, ...]) -> None:
    """COMMANDS are files of {"command": ...} lines that are judged and never run; by default, the labelled cases."""
    for name in only or PARTS:
        with tempfile.TemporaryDirectory(prefix="writeguard-benchmark-", dir=Path.home()) as home:
            importlib.import_module(f"parts.{name}").measure(Bench(home, commands or CASES))


if __name__ == "__main__":
    main()
