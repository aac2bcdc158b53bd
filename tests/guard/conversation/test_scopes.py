import json
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from guard.hook import subagents
from guard.state import conversation_file, store

MANIFEST = """
[scopes.blog-seo]
allow = ["/projects/blog-seo/", "/src/vendor/"]
keywords = ["sitemap", "otimização", "texto"]
context = ["projects/blog-seo/NOTES.md"]
agents = ["writer"]

[scopes.lab]
allow = ["/projects/lab/"]
keywords = ["ia", "prompt", "texto"]
"""
BLOG, LAB = "projects/blog-seo/a", "projects/lab/a"


@pytest.fixture
def monorepo(project, in_process):
    project.set_policy(MANIFEST)
    return project


def prompt(project, text, session="s1"):
    reply = project.event("UserPromptSubmit", prompt=text, session=session)
    return reply.get("systemMessage", "") + reply.get("hookSpecificOutput", {}).get("additionalContext", "")


def outcome(project, path, **fields):
    done = project.edit(path, **fields)
    return "blocked" if done.returncode else "warned" if done.stdout else "passed"


def test_generic_keywords_do_not_beat_a_name(monorepo):
    told = prompt(monorepo, "Melhore o prompt de IA que gera as descrições no Blog-SEO")
    assert "Likely scope: blog-seo" in told and "NOTES.md" in told and "writer" in told
    assert outcome(monorepo, BLOG) == "passed"


def test_a_wrong_guess_warns_and_never_blocks(monorepo):
    assert "Likely scope: lab" in prompt(monorepo, "melhore o prompt")
    done = monorepo.edit(BLOG)
    assert done.returncode == 0 and all(
        name in json.loads(done.stdout)["systemMessage"] for name in ("blog-seo", "lab")
    )
    assert outcome(monorepo, "docs/a") == "blocked"


def test_an_old_guess_does_not_outlive_its_subject(monorepo):
    prompt(monorepo, "o prompt")
    assert "blog-seo" in prompt(monorepo, "agora a OTIMIZACAO").partition("Writable")[0]
    assert "No scope" in prompt(monorepo, "o texto")
    prompt(monorepo, "o prompt")
    assert ["Likely" in prompt(monorepo, "continue") for _ in range(3)] == [True, True, False]
    assert outcome(monorepo, BLOG) == "passed"


def test_a_write_confirms_the_guess(monorepo):
    prompt(monorepo, "o prompt")
    for _ in range(3):
        assert outcome(monorepo, LAB) == "passed"
        assert "Likely scope: lab" in prompt(monorepo, "continue")


@pytest.mark.parametrize(
    ("text", "guess"),
    [
        ("media prompts", "nothing matches"),
        ("fix projects/lab/x sitemap", "Guess: lab"),
        ("lab and blog-seo", "ambiguous"),
        ("texto sitemap", "Guess: blog-seo"),
    ],
)
def test_route(monorepo, text, guess):
    assert guess in monorepo.cli("scope", "route", text).stdout


def test_the_union_is_writable_but_a_scope_reopens_no_exclusion(monorepo):
    assert [outcome(monorepo, path) for path in (BLOG, LAB, "src/a", "src/vendor/a")] == [
        "passed",
        "passed",
        "passed",
        "blocked",
    ]


def test_each_pin_narrows_the_one_before(monorepo):
    assert outcome(monorepo, BLOG, variables={"WRITEGUARD_SCOPE": "lab"}) == "blocked"
    assert outcome(monorepo, "src/a", variables={"WRITEGUARD_SCOPE": "typo"}) == "blocked"
    assert monorepo.cli("scope", "use", "typo").returncode == 2
    monorepo.cli("scope", "use", "lab")
    assert "* lab" in monorepo.cli("scope", "list").stdout
    assert "unchanged" in prompt(monorepo, "@scope:blog-seo go")
    assert [
        outcome(monorepo, BLOG),
        outcome(monorepo, BLOG, variables={"WRITEGUARD_SCOPE": "blog-seo"}),
        outcome(monorepo, LAB),
    ] == ["blocked", "blocked", "passed"]
    monorepo.cli("scope", "clear")
    assert outcome(monorepo, BLOG) == "passed"
    assert len(monorepo.log("--decision", "scope")) == 2


def test_a_prompt_pins_only_its_own_conversation_and_a_task_notice_pins_nothing(monorepo):
    assert "Pinned scope: lab" in prompt(monorepo, "go on, @scope:lab.")
    assert prompt(monorepo, "<task-notification>@scope:blog-seo sitemap") == ""
    assert [outcome(monorepo, BLOG), outcome(monorepo, BLOG, session="s2")] == ["blocked", "passed"]
    prompt(monorepo, "@scope:all")
    assert outcome(monorepo, BLOG) == "passed"


@pytest.mark.parametrize("damage", ["", "{", "[]", '{"version": 1}', '{"version": 1, "scopes": 5}'])
def test_damaged_state_never_widens_a_pin(monorepo, damage):
    prompt(monorepo, "@scope:lab")
    for path in monorepo.state.glob("conversations/*/*"):
        path.write_text(damage)
    assert "pinned scope is unknown" in monorepo.edit(BLOG).stderr
    prompt(monorepo, "@scope:lab")
    assert outcome(monorepo, LAB) == "passed"


def test_a_pin_that_cannot_be_looked_for_does_not_count_as_none(monorepo):
    prompt(monorepo, "@scope:lab")
    (folder,) = monorepo.state.glob("conversations/s1-*")
    folder.rename(monorepo.base / "moved")
    folder.symlink_to(folder.name)  # a loop fails for root too, which no permission does
    done = monorepo.edit(BLOG)
    assert done.returncode == 2 and f"cannot look for {folder}/pin" in done.stderr


def test_old_conversations_are_cleaned_up(monorepo):
    prompt(monorepo, "x", session="old")
    monorepo.sh(f"touch -t 200101010000 {monorepo.state}/conversations/*")
    assert "writeguard is on" in monorepo.event("SessionStart")["systemMessage"]
    assert {path.name[:2] for path in monorepo.state.glob("conversations/*")} == {"s1", "re"}  # and its process


def launch(project, number=0, tool="Agent", **arguments):
    return project.tool(tool, {"prompt": "p", **arguments}, tool_use_id=f"t{number}").returncode


def test_launches_at_once_get_exactly_the_free_slots(project):
    project.set_policy("[subagents]\nmax_parallel = 2")
    with ThreadPoolExecutor(6) as pool:
        assert sorted(pool.map(lambda number: launch(project, number), range(6))) == [0, 0, 2, 2, 2, 2]
    assert launch(project, tool="Workflow") == 2


@pytest.mark.parametrize(
    "events",
    [
        [("SubagentStart", {"agent_id": "a"}), ("SubagentStop", {"agent_id": "a"})],
        [
            ("PostToolUse", {"tool_response": {"status": "async_launched", "agentId": "a"}}),
            ("SubagentStart", {"agent_id": "a"}),
            ("SubagentStop", {"agent_id": "a"}),
        ],
        [("PostToolUseFailure", {})],
        [
            ("SubagentStart", {"agent_id": "a"}),
            ("Stop", {"background_tasks": [{"id": "a"}]}),
            ("Stop", {"background_tasks": []}),
        ],
    ],
)
def test_a_slot_is_held_until_the_last_of_these_events(project, in_process, events):
    project.set_policy("[subagents]\nmax_parallel = 1")
    assert launch(project) == 0
    for name, fields in events:
        assert launch(project, 1) == 2
        project.event(name, tool_name="Agent", tool_input={}, tool_use_id="t0", **fields)
    assert launch(project, 1) == 0


def test_a_slot_cannot_leak_for_good(project):
    project.set_policy("[subagents]\nmax_parallel = 1")
    store.write(conversation_file("s1", "slots"), {"running": {"a": time.time() - subagents.LONGEST_RUN}})
    assert launch(project) == 0


def test_a_pinned_scopes_agents_are_the_only_ones(monorepo):
    assert launch(monorepo) == 0
    monorepo.cli("scope", "use", "blog-seo")
    assert [launch(monorepo), launch(monorepo, subagent_type="writer")] == [2, 0]
