import json

import pytest

from tests.guard.changes.talk import user

THEIRS = "/Users/ann/work/app"


def claude(cwd, *calls, session="s"):
    uses = [{"type": "tool_use", "id": str(n), "name": name, "input": fields} for n, (name, fields) in enumerate(calls)]
    return [{"sessionId": session, "cwd": str(cwd), "message": {"content": [use]}} for use in uses]


def bash(command):
    return "Bash", {"command": command}


def write(path):
    return "Write", {"file_path": str(path), "content": "x"}


def save(project, name, entries):
    return str(project.write(f"../{name}", "".join(json.dumps(entry) + "\n" for entry in entries)))


def codex(cwd):
    def item(kind, identity, **fields):
        return {"type": "response_item", "payload": {"type": kind, "call_id": identity, **fields}}

    def function(identity, name, **arguments):
        return item("function_call", identity, name=name, arguments=json.dumps(arguments))

    def ran(identity, command):
        done = {"type": "CommandExecution", "id": identity, "command": ["/bin/bash", "-lc", command]}
        return {"type": "event_msg", "payload": {"type": "item_completed", "item": done | {"cwd": f"file://{cwd}"}}}

    return [
        {"type": "session_meta", "payload": {"id": "c", "cwd": str(cwd)}},
        function("1", "exec_command", cmd="touch a", workdir=f"{cwd}/src"),
        ran("1", "touch src/a"),
        function("2", "shell_command", command="touch two", workdir="docs"),
        function("3", "shell", command=["bash", "-lc", "touch docs/three"]),
        item("local_shell_call", "4", action={"command": ["touch", "docs/four"]}),
        item(
            "custom_tool_call",
            "5",
            name="apply_patch",
            input="*** Begin Patch\n*** Delete File: README.md\n*** End Patch",
        ),
        item("custom_tool_call", "6", name="exec", input="await tools.exec_command({cmd: 'touch docs/inner'})"),
        ran("6a", "touch docs/inner"),
        item("patch_apply_end", "6b", changes={f"{cwd}/src/app.py": {"type": "update", "move_path": f"{cwd}/app.py"}}),
        function("7", "update_plan", plan=[]),
    ]


def test_codex_transcripts_are_found_and_each_call_counts_once(project):
    save(project, "home/.codex/sessions/2026/01/02/rollout-a.jsonl", codex(project.root))
    save(project, "home/.codex/sessions/2026/01/02/rollout-b.jsonl", codex(project.base / "other"))
    done = user(project, "replay")
    assert done.status == 0 and "6 of 7 calls" in done.text and "Mapped" not in done.text
    assert all(f"docs/{name}" in done.text for name in ("two", "three", "four", "inner"))


@pytest.mark.parametrize("start", ["", "/src", "/.claude/worktrees/gone"])
@pytest.mark.parametrize("root", ["repo", "my repo"])
def test_a_transcript_from_another_machine_is_mapped_onto_the_project(project, start, root):
    project.root = project.root.rename(project.base / root)
    top = THEIRS + start.removesuffix("/src")
    calls = [write(f"{top}/src/app.py"), write(f"{top}/docs/guide.md"), write("/Users/ann/.claude/plans/a.md")]
    calls += [bash(f"cd {top} && touch src/a ~/work/app/tests/b"), bash(f"touch {THEIRS}-two/a")]
    done = user(project, "replay", save(project, "t.jsonl", claude(THEIRS + start, *calls)))
    assert "2 of 5 calls" in done.text and f"Mapped {THEIRS} onto" in done.text
    assert '"/docs/guide.md"' in done.text and f"{project.home}/work/app-two/a" in done.text


def test_a_folder_is_read_to_any_depth_without_other_projects(project):
    project.sh("git clone -q . ../clone")
    save(project, "all/a/one.jsonl", claude(project.root, bash("touch docs/a")))
    save(project, "all/a/again.jsonl", claude(project.root, bash("touch docs/a")))
    save(project, "all/b/c/two.jsonl", codex(project.base / "clone"))
    save(project, "all/other.jsonl", claude(project.base / "other", bash("touch src/a"), session="o"))
    save(project, "all/notes.jsonl", [{"note": 1}])
    text = user(project, "replay", "../all").text
    assert "7 of 8 calls" in text and "1 call of another project" in text and "no tool call in 1 file" in text
    assert "1 of 2 calls" in user(project, "replay", "../all", "--from", "../other").text


def test_a_command_is_judged_with_the_programs_that_its_client_brings(project):
    project.write(".gitignore", "/build/\n")
    project.write("build/a.py", "needle\n")
    command = "grep -rl needle . | xargs -r rm"  # Claude Code's grep passes over what git ignores
    transcript = save(project, "t.jsonl", claude(project.root, bash(command)))
    assert "0 of 1 call" in user(project, "replay", transcript).text
    record = {"id": "a", "decision": "deny", "project": str(project.root), "tool": "Bash", "command": command}
    for client, outcome in (("claude", "0 of 1 call"), ("codex", "1 of 1 call"), (None, "1 of 1 call")):
        assert outcome in user(project, "replay", save(project, "log.jsonl", [record | {"client": client}])).text


@pytest.mark.parametrize(("shell", "outcome"), [("bash", "0 of 1 call"), ("zsh", "1 of 1 call")])
def test_a_command_is_read_for_the_shell_that_ran_it(project, monkeypatch, shell, outcome):
    def replayed(*entries):
        return user(project, "replay", save(project, "t.jsonl", entries)).text

    def by_codex(kind, **fields):
        return {"type": "response_item", "payload": {"type": kind, **fields}}

    command = "folders=(docs src); touch ${folders[1]}/a"  # zsh counts from 1
    (used,) = claude(project.root, bash(command))
    assert outcome in replayed({"attachment": {"type": "environment", "snapshot": {"shell": shell}}}, used)

    start = {"type": "session_meta", "payload": {"id": "c", "cwd": str(project.root)}}
    context = by_codex("message", role="user", content=[{"text": f"<environment_context><shell>{shell}</shell>"}])
    called = by_codex("function_call", name="exec_command", arguments=json.dumps({"cmd": command}))
    assert outcome in replayed(start, context, called)
    assert outcome in replayed(start, by_codex("exec_command_end", command=[f"/bin/{shell}", "-lc", command]))

    monkeypatch.setenv("SHELL", f"/bin/{shell}")
    assert outcome in replayed(used)


def test_nothing_to_judge_is_an_error(project):
    for path in (save(project, "t.jsonl", [{"type": "session_meta", "payload": {}}]), "docs"):
        assert user(project, "replay", path).status == 2


def test_no_suggestion_is_cut_and_no_list_silently(project):
    calls = [write(project.root / f"note{number}.md") for number in range(30)]
    calls += [bash(f"rm $(cat list{number})") for number in range(12)]
    file = save(project, "t.jsonl", claude(project.root, *calls))
    text = user(project, "replay", file).text
    assert all(f'"/note{number}.md"' in text for number in range(30))
    assert "and 25 more" in text and "and 2 more" in text
    assert "more" not in user(project, "replay", file, "--all").text


def test_advice_opens_only_what_was_wanted(project):
    policy = 'allow = ["**", "!.env", "!*.pem", "!/docs/"{}]\n'
    project.set_policy("", base=policy.format(""))
    project.edit("app/.env")
    project.bash("mkdir docs/new; touch docs/new/a.md")
    text = project.cli("replay", str(project.state / "audit.jsonl")).stdout
    advised = [line.partition("`allow`: ")[2] for line in text.splitlines() if "add to `allow`" in line]
    project.set_policy("", base=policy.format("".join(f", {patterns}" for patterns in advised)))
    assert project.decision("mkdir -p app docs/new; touch app/.env docs/new/a.md") == "allow"
    others = {"app/site.pem", "app/sub/.env", "docs/guide.md", "docs/new/b.md"}
    assert project.refused(f"mkdir -p app/sub docs/new; touch {' '.join(others)}") == others
