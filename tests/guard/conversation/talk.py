"""One conversation with the hook, inside the test's process."""

import json
from subprocess import CompletedProcess

import pytest

from guard.common import environment
from guard.hook.run import reply_to


def _reply(payload, variables, entry=()):
    return environment.within(variables, lambda: reply_to(lambda: payload, list(entry)))


@pytest.fixture
def in_process(project, monkeypatch):
    """Has `project.send`, and so its events and calls, start no process."""

    def send(payload, **variables):
        reply = _reply(payload, project.environment | {"CLAUDE_PROJECT_DIR": str(project.root)} | variables)
        return CompletedProcess([], reply.status, reply.output, reply.error)

    monkeypatch.setattr(project, "send", send)


class Talk:
    def __init__(self, project, session="s1", folder=None, entry=(), **variables):
        self.project, self.session, self.entry = project, session, list(entry)
        self.folder = folder or project.root
        self.variables = project.environment | {"CLAUDE_PROJECT_DIR": str(self.folder), "CLAUDE_PID": "one"} | variables
        self.calls = 0

    def send(self, name, **fields):
        payload = {"hook_event_name": name, "session_id": self.session, "cwd": str(self.folder), **fields}
        self.reply = _reply(payload, self.variables, self.entry)
        output = json.loads(self.reply.output or "{}")
        details = output.get("hookSpecificOutput", {})
        self.shown, self.told = output.get("systemMessage", ""), details.get("additionalContext", self.reply.error)
        self.question = details["permissionDecisionReason"] if details.get("permissionDecision") == "ask" else ""
        return self.reply.status == 0

    def prompt(self, text="go on"):
        return self.send("UserPromptSubmit", prompt=text)

    def start(self, source="startup", **fields):
        return self.send("SessionStart", source=source, **fields)

    def bash(self, command, **fields):
        self.calls += 1
        self.call = {"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": f"t{self.calls}", **fields}
        return self.send("PreToolUse", **self.call)

    def finish(self, name="PostToolUse", **fields):
        return self.send(name, **self.call | fields)

    def writable(self, paths, **fields):
        """Which of the paths, separated by spaces, the Write tool may write."""

        def may_write(path):
            return self.send(
                "PreToolUse", tool_name="Write", tool_input={"file_path": str(self.folder / path)}, **fields
            )

        return " ".join(filter(may_write, paths.split()))


@pytest.fixture
def talk(project):
    """In a project whose policy allows all but `.env`."""
    project.set_policy("", base='allow = ["**", "!.env"]\ndiff = false\n')
    return Talk(project)
