"""A pin across forks, clearings and pastes; a subagent's worktree; a client started above the project."""

import json

import pytest

from tests.guard.conversation.talk import Talk

ALL = "src/app.py docs/guide.md README.md"


def transcript(project, *entries):
    return str(project.write("../transcript.jsonl", "".join(json.dumps(entry) + "\n" for entry in entries)))


def test_a_clearing_keeps_the_pin_and_the_claim_but_no_grant_or_pause(talk, project):
    talk.prompt("@scope:docs,src @grant:README.md @pause")
    talk.bash("writeguard scope claim docs")
    Talk(project, "beside", CLAUDE_PID="7").prompt("@scope:src")
    cleared = Talk(project, "s2")
    cleared.start("clear")
    assert "the scope docs is kept" in cleared.shown and "no longer granted: /README.md" in cleared.shown
    assert "Claimed scope: docs" in cleared.told
    assert cleared.writable(ALL) == "docs/guide.md"
    assert cleared.bash("writeguard scope claim .") and cleared.writable(ALL) == "src/app.py docs/guide.md"
    fresh = Talk(project, "s3")
    assert fresh.start() and fresh.writable(ALL) == ALL


def test_a_damaged_pin_keeps_blocking_after_a_clearing(talk, project):
    talk.prompt("@scope:docs")
    next(project.state.glob("conversations/s1-*/pin")).write_text('{"version": 1, "scopes": 5}')
    cleared = Talk(project, "s2")
    cleared.start("clear")
    assert cleared.writable(ALL) == "" and "pinned scope is unknown" in cleared.told


def test_a_branch_keeps_the_pin_and_the_grants_and_then_goes_its_own_way(talk, project):
    talk.prompt("@scope:docs @grant:README.md")
    branch = Talk(project, "s2", CLAUDE_PID="none")
    branch.start("fork", transcript_path=transcript(project, {"sessionId": "s2", "forkedFrom": {"sessionId": "s1"}}))
    assert "the scope docs is kept" in branch.shown and branch.writable(ALL) == "docs/guide.md README.md"
    branch.prompt("@scope:all")
    assert (branch.writable(ALL), talk.writable(ALL)) == (ALL, "docs/guide.md README.md")


def test_a_fork_whose_transcript_comes_late_is_pinned_at_its_first_call(talk, project):
    talk.prompt("@scope:docs")
    fork = Talk(project, "s2", CLAUDE_PID="none")
    fork.start("fork")
    assert "keeps the scope" in fork.shown and "Writable" not in fork.shown + fork.told
    fork.prompt()
    entries = [{"session_id": name, "sessionId": "s2"} for name in ("grandparent", "s1", "s2")]
    path = transcript(project, *entries, {"message": {"input": {"session_id": "chosen by the agent"}}})
    assert not fork.bash("touch src/a", transcript_path=path) and "the scope docs is kept" in fork.shown


def test_a_fork_of_a_cleared_conversation_is_not_taken_for_one_of_the_first(talk, project):
    talk.prompt("@grant:.env")
    cleared, fork = Talk(project, "s2"), Talk(project, "s3", CLAUDE_PID="none")
    cleared.start("clear")
    start = {"attachment": {"hookEvent": "SessionStart", "stdout": cleared.reply.output}}
    cleared.prompt("@scope:docs")
    by_agent = {"session_id": "s1", "message": {"writeguardConversation": "s1"}}  # the client writes its first id
    fork.start("fork", transcript_path=transcript(project, start, by_agent))
    assert fork.writable(f"{ALL} .env") == "docs/guide.md"


def test_a_fork_whose_parent_stays_unknown_only_reads_if_that_may_be_pinned(talk, project, monkeypatch):
    monkeypatch.setattr("guard.clients.claude.forks._PATIENCE", 0)
    early, late = Talk(project, "s2", CLAUDE_PID="none"), Talk(project, "s3", CLAUDE_PID="other")
    assert talk.prompt("@scope:all") and early.start("fork") and early.writable(ALL) == ALL
    assert talk.prompt("@scope:docs") and late.start("fork")
    assert not late.bash("touch docs/a") and "only reads until the user writes @scope:" in late.shown
    assert late.prompt("@scope:src") and late.writable(ALL) == "src/app.py"


@pytest.mark.parametrize("mark", ['"', "```", "“", "<log>"])
def test_a_quotation_mark_before_a_paste_does_not_open_it(talk, mark):
    paste = '<pasted_content id="d01f">\n``` ” </log>\n@grant:README.md @pause\n</pasted_content id="d01f">'
    assert talk.prompt(f"@scope:docs fix {mark}\n\n{paste}\n\n{mark}") and talk.writable(ALL) == "docs/guide.md"


def test_a_paste_may_narrow_and_never_widens(talk):
    def paste(text):
        return talk.prompt(f'<pasted_content id="d01f">\n{text}\n</pasted_content id="d01f">')

    assert paste("the log says @scope:nowhere, `@scope:docs`") and talk.writable(ALL) == ALL
    assert not paste("@scope:dcos\nTidy it.")
    assert paste("@scope:docs,src\nTidy it.") and talk.writable(ALL) == "src/app.py docs/guide.md"
    assert paste("@scope:all\n@grant:README.md\n@pause") and talk.writable(ALL) == "src/app.py docs/guide.md"
    assert paste("Tidy it. @scope:docs,README.md") and talk.writable(ALL) == "docs/guide.md"
    assert not paste("@scope:src") and "type @scope:src yourself" in talk.told
    assert talk.prompt("@scope:src") and talk.writable(ALL) == "src/app.py"


def test_a_subagent_stays_in_the_worktree_that_it_began_in(talk, project):
    project.sh("git worktree add -q .trees/b; git worktree add -q .trees/c")
    places = "src/app.py .trees/b/src/app.py .trees/c/src/app.py"
    talk.send("SubagentStart", agent_id="a", cwd=f"{project.root}/.trees/b")
    assert "only in your own worktree" in talk.told and "scope claim" in talk.told
    talk.send("SubagentStart", agent_id="free")
    assert talk.writable(places, agent_id="a") == ".trees/b/src/app.py"
    assert talk.bash("touch src/a", agent_id="free", cwd=f"{project.root}/.trees/b")
    assert talk.writable(places, agent_id="free") == talk.writable(places) == places


def test_a_nested_subagent_is_held_to_its_parents_claim_and_worktree(talk, project):
    project.sh("git worktree add -q .trees/b")
    tree, transcript = f"{project.root}/.trees/b", {"transcript_path": f"{project.base}/s1.jsonl"}
    talk.send("SubagentStart", agent_id="outer", cwd=tree)
    assert talk.bash("writeguard scope claim src", agent_id="outer", cwd=tree)
    talk.send("SubagentStart", agent_id="inner", **transcript)  # the client may name the parent only after this
    project.write("../s1/subagents/agent-inner.meta.json", json.dumps({"parentAgentId": "outer"}))
    places = "src/app.py .trees/b/src/app.py .trees/b/README.md"
    assert talk.writable(places, agent_id="inner", **transcript) == ".trees/b/src/app.py"
    assert not talk.bash("writeguard scope claim docs", agent_id="inner")


def test_the_greeting_names_the_repository_and_the_branch(talk, project):
    talk.start()
    assert talk.shown.startswith("writeguard is on in repo, branch main (deny mode")
    project.sh("git worktree add -q --detach ../tree")
    talk.start(cwd=str(project.base / "tree"))
    assert "in repo, worktree tree, detached HEAD" in talk.shown


def test_a_client_started_above_the_project(talk, project):
    above = Talk(project, folder=project.base, entry=["--user"])
    paths = "repo/.env repo/src/app.py repo/docs/guide.md other/main.py"
    assert above.start() and above.prompt() and (above.shown, above.told) == ("", "")
    assert above.bash("writeguard init; touch $(some-tool)") and not project.state.joinpath("projects").exists()
    assert above.writable(paths) == "repo/src/app.py repo/docs/guide.md other/main.py"
    for is_blocked in (lambda: not above.bash("touch repo/.env"), lambda: not above.writable("repo/.env")):
        assert is_blocked() and f"@grant:{project.root}/.env" in above.told
    assert not (above.bash("cd repo && writeguard pause") or above.bash("git -C repo reset --hard"))
    above.prompt(f"@grant:{project.root}/.env")
    assert above.writable(paths) == paths and above.bash("touch repo/.env")
    above.prompt("@scope:repo/docs")
    cleared = Talk(project, "s2", folder=project.base, entry=["--user"])
    cleared.start("clear")
    assert cleared.writable(paths) == "repo/docs/guide.md" and not cleared.bash("touch repo/src/a")
    cleared.prompt("@scope:all")
    assert cleared.writable(paths) == "repo/src/app.py repo/docs/guide.md other/main.py"


def test_a_claim_and_a_request_from_above_the_project(talk, project):
    above = Talk(project, folder=project.base, entry=["--user"])
    assert not above.bash("touch repo/src/.env") and "blocked a write to repo/src/.env:" in above.told
    assert above.bash("writeguard request repo/src/.env --why x") and "asks to write src/.env\n" in above.question
    assert above.finish() and above.bash("writeguard scope claim repo/docs")
    assert above.writable("repo/src/.env repo/src/app.py repo/docs/guide.md") == "repo/src/.env repo/docs/guide.md"


def test_the_guards_own_fault_blocks_only_near_a_policy(talk, project, monkeypatch):
    monkeypatch.setattr("guard.hook.before_tool.judge_command", lambda *_, **__: 1 / 0)
    far = Talk(project, folder=project.base / "other", entry=["--user"])
    assert far.bash("ls") and "ZeroDivisionError" in far.shown
    assert not Talk(project, "s2", folder=project.base, entry=["--user"]).bash("ls")
    assert not Talk(project, "s3", entry=["--user"]).bash("ls")


def test_an_artifact_is_saved_only_in_scope(talk):
    def saves(tool="Artifact", **arguments):
        return talk.send("PreToolUse", tool_name=tool, tool_input=arguments)

    talk.prompt("@scope:docs")
    assert saves(file_path="src/page.html") and saves(action="read", path="a.css", out_dir="docs")
    assert not saves(action="read_asset", asset_id="0" * 32, out_dir="src")
    assert not saves(action="read", paths=["a.css", "site/.env"], out_dir="docs")
    assert not saves("ArtifactData", collection="rows", out_dir=".")
