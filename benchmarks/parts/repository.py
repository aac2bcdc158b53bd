"""Large repositories."""

from bench import Bench


def measure(bench: Bench) -> None:
    for count in (10_000, 100_000):
        bench.add_files("src/many", count)
        bench.run(["git", "add", "."])
        print(f"\nA repository of {count:,} files")
        for command in (
            "rm -rf src/many",
            "rm -rf src",
            "find . -name '*.pyc' -delete",
            "git checkout -- src",
            "ruff format src/many",
        ):
            bench.report(command, command)
