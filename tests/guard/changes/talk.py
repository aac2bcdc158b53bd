"""A conversation and its user, played in this process."""

import contextlib
import itertools
import json
import os
from types import SimpleNamespace

from click.testing import CliRunner

from guard.cli.main import cli
from guard.clients.event import AFTER_TOOL, BEFORE_TOOL
from guard.clients.registry import adapter_named
from guard.conversation.session import Session
from guard.hook.after_tool import after_tool
from guard.hook.before_tool import before_tool
from guard.hook.lifecycle import HANDLERS

SCOPES = '[scopes.a]\nallow = ["/a/"]\n[scopes.b]\nallow = ["/b/"]\n'
_numbers = itertools.count()


class Told:
    def __init__(self, reply):
        output = json.loads(reply.output or "{}")
        self.output = output
        self.is_blocked = reply.status == 2
        self.user = output.get("systemMessage", "")
        self.model = output.get("reason") or output.get("hookSpecificOutput", {}).get("additionalContext", "")

    def paths(self, words):
        """Those listed in the part of the report that has the words."""
        parts = [part for part in self.user.split("writeguard: ") if words in part.partition("\n")[0]]
        return {line.split()[0] for part in parts for line in part.splitlines() if line.startswith("  ")}

    @property
    def blamed(self):
        return self.paths("during the agent's call")

    @property
    def unattributed(self):
        return self.paths("cannot be attributed")


class Talk:
    def __init__(self, project, session="s1", prompt="go"):
        self.project = project
        self.session = session
        self.cwd = project.root
        if prompt:
            self.prompt(prompt)

    def send(self, name, **fields):
        adapter = adapter_named("claude")
        event = adapter.read(self.project.payload(name, self.session, cwd=str(self.cwd), **fields))
        handle = {**HANDLERS, BEFORE_TOOL: before_tool, AFTER_TOOL: after_tool}[event.kind]
        return Told(handle(Session(adapter, event)))

    def prompt(self, text="go"):
        return self.send("UserPromptSubmit", prompt=text)

    def stop(self, **fields):
        return self.send("Stop", **fields)

    def begin(self, command="make", **arguments):
        call = {"tool_name": "Bash", "tool_input": {"command": command, **arguments}}
        call["tool_use_id"] = f"call{next(_numbers)}"
        assert not self.send("PreToolUse", **call).is_blocked
        return call

    def end(self, call, **fields):
        return self.send("PostToolUse", **call, **fields)

    def run(self, script, command="make", **arguments):
        """An opaque command that does what the script does."""
        call = self.begin(command, **arguments)
        self.project.sh(script, cwd=self.cwd)
        return self.end(call)

    def do(self, command, runs=True):
        """A command that the hook reads."""
        call = self.begin(command)
        if runs:
            self.project.sh(command, cwd=self.cwd)
        return self.end(call)

    def edit(self, path, text):
        """Returns whether the hook let it through."""
        call = {"tool_name": "Write", "tool_input": {"file_path": str(self.cwd / path)}}
        call["tool_use_id"] = f"call{next(_numbers)}"
        if self.send("PreToolUse", **call).is_blocked:
            return False
        self.project.write(path, text)
        self.end(call)
        return True


def user(project, *arguments, typed=None, cwd="."):
    """Runs a command of writeguard's."""
    with contextlib.chdir(project.root / cwd):
        result = CliRunner().invoke(cli.commands[arguments[0]], arguments[1:], input=typed, catch_exceptions=False)
    return SimpleNamespace(status=result.exit_code, text=result.output)


def restore(project, *arguments):
    return user(project, "restore", "--yes", *arguments)


def undo(project, *arguments):
    return user(project, "undo", "--yes", *arguments)


def files_in(folder):
    """Each file and link, with its contents and mode."""
    found = {}
    for place, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if name != ".git"]
        for path in (os.path.join(place, name) for name in names + folders):
            if os.path.islink(path):
                found[os.path.relpath(path, folder)] = os.readlink(path).encode(), 0
            elif os.path.isfile(path):
                with open(path, "rb") as file:
                    found[os.path.relpath(path, folder)] = file.read(), os.stat(path).st_mode
    return found


def replaced_contents(project):
    return {data for folder in project.state.glob("projects/*/replaced") for data, _ in files_in(folder).values()}
