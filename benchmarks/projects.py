"""Do real toolchains notice the fence? Run projects' steps as an agent would, without the fence and with it."""

import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import tomllib
from dataclasses import dataclass, field
from pathlib import Path

import click

SCRIPTS = sysconfig.get_path("scripts")
SESSION = "projects"
MOST_SHOWN = 8
STEP_SECONDS = 1800
# Variables that would lead the guard, a client or a tool back to the real home folder.
_DROPPED = re.compile(
    r"(?i)^(XDG_|WRITEGUARD|CLAUDE|GIT_(DIR|WORK)|GOPATH|VIRTUAL|(CARGO|GRADLE_USER|PNPM)_HOME)|CACHE"
)
_FROM_THE_GUARD = re.compile(r"writeguard(?:'s fence|:| warning).*(?:\n  .*)*")
_RANDOM_NAME = re.compile(r"(?=[a-z]*\d)[0-9a-z]{7,}|\d{5,}")


@dataclass
class Project:
    checkout: Path
    steps: list[str]
    before: list[str]  # what the user has done in the clone before `init`


@dataclass
class Step:
    status: int | None  # None if the hook blocked it
    output: str
    messages: list[str]  # all that the guard said


@dataclass
class Run:
    steps: list[Step] = field(default_factory=list)
    tree: dict[str, str] = field(default_factory=dict)


class Conversation:
    """A new clone and home folder under a bare `init`, and the events that Claude Code would send."""

    def __init__(self, base: Path, project: Project, has_fence: bool) -> None:
        self._root = base / "project"
        self._environment = {name: value for name, value in os.environ.items() if not _DROPPED.search(name)}
        self._environment |= {
            "HOME": str(base / "home"),
            "PATH": f"{SCRIPTS}:{os.environ['PATH']}",
            "SHELL": "/bin/bash",
        }
        self._root.mkdir(parents=True)
        (base / "home").mkdir()
        (base / "home/.gitconfig").write_text("[user]\nname = t\nemail = t@example.com\n[safe]\ndirectory = *\n")
        self._output_of("git", "clone", "-q", str(project.checkout), ".")
        for command in project.before:
            self._output_of("bash", "-c", command)
        self._output_of("writeguard", "init", *([] if has_fence else ["--no-fence"]))
        self._environment |= json.loads((self._root / ".claude/settings.local.json").read_text()).get("env", {})
        self._prefix = self._environment.get("CLAUDE_CODE_SHELL_PREFIX")
        if has_fence and not self._prefix:
            raise click.ClickException("a bare init leaves the fence off on this machine")

    def _output_of(self, *argv: str) -> str:
        return os.fsdecode(subprocess.check_output(argv, cwd=self._root, env=self._environment))

    def send(self, event: str, **fields: object) -> subprocess.CompletedProcess[str]:
        payload = {"hook_event_name": event, "session_id": SESSION, "cwd": str(self._root), **fields}
        variables = self._environment | {"CLAUDE_PROJECT_DIR": str(self._root)}
        argv = ["writeguard-hook", "--agent", "claude"]
        return subprocess.run(argv, input=json.dumps(payload), env=variables, capture_output=True, text=True)

    def call(self, number: int, command: str) -> Step:
        call = {"tool_name": "Bash", "tool_use_id": f"call{number}", "tool_input": {"command": command}}
        before = self.send("PreToolUse", **call)
        if before.returncode:
            return Step(None, "", [before.stderr])
        done = subprocess.run(
            [self._prefix, command] if self._prefix else ["bash", "-c", command],
            cwd=self._root,
            env=self._environment | {"CLAUDE_CODE_SESSION_ID": SESSION},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
            timeout=STEP_SECONDS,
        )
        if done.returncode:
            after = self.send("PostToolUseFailure", error=done.stdout, **call)
        else:
            after = self.send("PostToolUse", tool_response={"stdout": done.stdout}, **call)
        messages = [before.stdout, *_FROM_THE_GUARD.findall(done.stdout), after.stdout, after.stderr]
        return Step(done.returncode, done.stdout, list(filter(None, messages)))

    def tree(self) -> dict[str, str]:
        """Each file's mode, and its contents unless git ignores it: builds stamp their output with times and ids."""
        tree = {}
        for is_ignored in (True, False):
            listing = self._output_of("git", "ls-files", "-zo", "--exclude-standard", "-i" if is_ignored else "-c")
            for name in listing.split("\0"):
                if (path := self._root / name).is_file() or path.is_symlink():
                    contents = "" if is_ignored or path.is_symlink() else hashlib.sha256(path.read_bytes()).hexdigest()
                    tree[_RANDOM_NAME.sub("#", name) if is_ignored else name] = f"{path.lstat().st_mode:o} {contents}"
        return tree


def run_steps(base: Path, project: Project, has_fence: bool) -> Run:
    """Both runs use the same folder, since tools write its path into what they make."""
    conversation = Conversation(base, project, has_fence)
    conversation.send("UserPromptSubmit", prompt="go")
    run = Run([conversation.call(number, command) for number, command in enumerate(project.steps)])
    stop = conversation.send("Stop")
    run.steps[-1].messages += filter(None, [stop.stdout, stop.stderr])
    run.tree = conversation.tree()
    subprocess.run(["chmod", "-R", "u+w", base], check=True)  # Go's module cache is read-only
    shutil.rmtree(base)
    return run


def faults_in(commands: list[str], unfenced: Run, fenced: Run) -> list[str]:
    faults = []
    for command, without, within in zip(commands, unfenced.steps, fenced.steps, strict=True):
        if without.status:
            faults.append(f"{command}: fails unfenced, and so shows nothing\n{without.output[-800:]}")
        elif without.status != within.status:
            faults.append(
                f"{command}: status {without.status} unfenced, {within.status} fenced\n{within.output[-800:]}"
            )
        faults += [f"{command}: unfenced: {message}" for message in without.messages]
        faults += [f"{command}: fenced: {message}" for message in within.messages]
    if differing := sorted({name for name, _ in unfenced.tree.items() ^ fenced.tree.items()}):
        faults.append(f"the trees differ in {len(differing)} files: {' '.join(differing[:MOST_SHOWN])}")
    return faults


@click.command()
@click.argument("listing", metavar="LIST", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.argument("names", nargs=-1)
def main(listing: Path, names: tuple[str, ...]) -> None:
    """LIST is TOML, with a table for each project: its `checkout`, the agent's `steps`, and any commands `before`.

    Exits 1 if a step fails, if the resulting trees differ, or if the guard refuses or reports anything.
    """
    projects = tomllib.loads(listing.read_text())
    if unusable := [name for name in names or projects if not projects.get(name, {}).get("steps")]:
        raise click.UsageError(f"{listing} gives no steps for {', '.join(unusable)}")
    troubled = 0
    for name in names or projects:
        commands = projects[name]["steps"]
        checkout = (listing.parent / projects[name]["checkout"]).resolve()
        project = Project(checkout, commands, projects[name].get("before", []))
        with tempfile.TemporaryDirectory(prefix="writeguard-projects-", dir=Path.home()) as folder:
            unfenced, fenced = (run_steps(Path(folder, name), project, fence) for fence in (False, True))
        faults = faults_in(commands, unfenced, fenced)
        troubled += bool(faults)
        passed = [step.status for step in fenced.steps].count(0)
        refusals = sum(len(step.messages) for step in fenced.steps)
        click.echo(f"{name:20} {passed} of {len(commands)} steps pass, {refusals} refusals, {len(faults)} faults")
        for fault in faults:
            click.echo(f"  {fault}")
    sys.exit(bool(troubled))


if __name__ == "__main__":
    main()
