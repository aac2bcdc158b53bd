"""Large repositories."""

from bench import COMMIT, Bench

from guard.policy import POLICY_FILE
from guard.policy.proposal import proposed_policy

POLICIES = {
    "a narrow policy": 'allow = ["/src/", "!/src/vendor/", "/node_modules/"]\nprotect = [".env"]\n',
    "the policy of a bare init": None,
}
COMMANDS = (
    "rm -rf node_modules",
    "rm -rf src/many",
    "rm -rf src",
    "find . -name '*.orig' -delete",
    "git checkout -- src",
    "ruff format src/many",
    "ruff format .",
    "prettier --write .",
    "prettier --write '**/*.js'",
)


def measure(bench: Bench) -> None:
    (bench.root / ".gitignore").write_text("node_modules/\n")
    for tracked in (10_000, 100_000):
        _add_sources(bench, "src/many", tracked)
        _add_sources(bench, "node_modules", 2 * tracked)
        bench.run(["sh", "-c", f"sleep 1; {COMMIT}"])  # git reads again each file that is as new as its index
        # The calls below never end, so a state that was kept would take the new sources for their work.
        bench.environment["XDG_STATE_HOME"] = str(bench.root.parent / f"state-{tracked}")
        for name, text in POLICIES.items():
            _set_policy(bench, text)
            print(f"\n{tracked:,} tracked and {2 * tracked:,} ignored files, under {name}")
            for command in COMMANDS:
                bench.report(command, command)


def _add_sources(bench: Bench, folder: str, count: int) -> None:
    """Ten to a folder, as in a real tree of packages, and half of them for each formatter."""
    for number in range(0, count, 10):
        place = bench.root / folder / str(number // 1000) / str(number // 10 % 100)
        place.mkdir(parents=True, exist_ok=True)
        for name in range(5):
            (place / f"{name}.py").touch()
            (place / f"{name}.js").touch()


def _set_policy(bench: Bench, text: str | None) -> None:
    path = bench.root / POLICY_FILE
    path.write_text(text or proposed_policy(bench.root))
