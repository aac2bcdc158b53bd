"""An agent narrows its own conversation."""

from tests.guard.conversation.talk import Talk

ALL = "src/app.py src/util.py docs/guide.md README.md"


def test_a_claim_narrows_only_its_conversation_and_is_shown_and_logged(talk, project):
    talk.prompt()
    assert "scope claim PATTERN" in talk.told
    assert talk.bash("writeguard scope claim src/app.py '**/*.md'")
    assert talk.shown == "writeguard: the agent claimed src/app.py, **/*.md, and is held to that."
    assert talk.writable(ALL) == "src/app.py docs/guide.md README.md"
    assert not talk.bash("touch src/b") and "outside the claimed scope" in talk.told
    assert Talk(project, "s2").writable(ALL) == ALL
    assert project.log("--decision", "scope")[0]["scope"] == ["src/app.py", "**/*.md"]
    printed = project.cli("scope", "claim", "src/app.py", "**/*.md", CLAUDE_CODE_SESSION_ID="s1").stdout
    assert printed.startswith("Claimed src/app.py, **/*.md.")


def test_the_rest_of_the_command_is_held_to_the_claim(talk):
    assert not talk.bash("writeguard scope claim src && touch docs/a")
    assert talk.bash("cd src && writeguard scope claim ./app.py && touch app.py")


def test_within_a_turn_it_only_narrows_and_after_a_prompt_it_is_replaced_once(talk):
    assert talk.bash("writeguard scope claim src docs")
    assert talk.bash("writeguard scope claim 'src/*.py'")
    for wider in ("src", "docs", "'*.py'", "'src/**/*.py'", "."):
        assert not talk.bash(f"writeguard scope claim {wider}") and "can only narrow" in talk.told
    talk.prompt("<task-notification>done</task-notification>")
    assert not talk.bash("writeguard scope claim docs")
    talk.prompt()
    assert talk.writable(ALL) == "src/app.py src/util.py"
    assert talk.bash("writeguard scope claim docs") and not talk.bash("writeguard scope claim src")
    assert talk.writable(ALL) == "docs/guide.md"
    talk.prompt("@scope:all")
    assert talk.writable(ALL) == ALL


def test_a_prompt_that_the_agent_scheduled_frees_no_claim(talk):
    talk.bash("writeguard scope claim src")
    talk.send("Stop", session_crons=[{"prompt": "wake up"}])
    talk.prompt("wake up")
    assert not talk.bash("writeguard scope claim docs")


def test_an_agent_that_resumes_its_own_conversation_gains_nothing(talk, project):
    talk.bash("writeguard scope claim src")
    resumed = Talk(project, WRITEGUARD_CONVERSATION="s1")
    assert resumed.prompt() and not resumed.bash("writeguard scope claim docs")
    assert not resumed.prompt("@grant:docs") and talk.writable(ALL) == "src/app.py src/util.py"


def test_it_never_passes_the_pin_or_the_policy(talk):
    talk.prompt("@scope:docs,src/app.py")
    assert not talk.bash("writeguard scope claim README.md") and "nothing in README.md" in talk.told
    assert talk.bash("writeguard scope claim src README.md")
    assert talk.writable(f"{ALL} src/.env") == "src/app.py"


def test_a_granted_file_can_be_claimed_and_stays_in_the_briefing(talk):
    talk.prompt("@scope:docs @grant:README.md")
    assert talk.prompt() and "Also granted: /README.md" in talk.told
    assert talk.bash("writeguard scope claim README.md") and talk.writable(ALL) == "README.md"


def test_a_new_file_without_an_extension_is_told_how_to_be_claimed(talk):
    assert not talk.bash("writeguard scope claim src/Makefile") and "write ./src/Makefile" in talk.told
    assert talk.bash("writeguard scope claim ./src/Makefile") and talk.writable("src/Makefile src/a") == "src/Makefile"


def test_a_claim_does_not_lift_a_pinned_scopes_limit_on_subagents(talk, project):
    project.set_policy("", base='allow = []\n[scopes.a]\nallow = ["/src/"]\nagents = ["writer"]')
    talk.prompt("@scope:a")
    assert talk.bash("writeguard scope claim src/app.py")
    assert not talk.send("PreToolUse", tool_name="Agent", tool_input={"prompt": "x"})


def test_each_subagent_has_its_own_within_the_conversations(talk):
    talk.bash("writeguard scope claim src docs")
    assert talk.bash("writeguard scope claim src/app.py README.md", agent_id="a")
    assert talk.bash("writeguard scope claim docs", agent_id="b")
    assert [talk.writable(ALL, agent_id=name) for name in "ab"] == ["src/app.py", "docs/guide.md"]
    assert talk.writable(ALL) == talk.writable(ALL, agent_id="c") == "src/app.py src/util.py docs/guide.md"


def test_a_claim_that_cannot_be_read_is_refused_and_changes_nothing(talk):
    for words, cause in (("", "name what"), ("$(cat /dev/random)", "spell"), ("dcos", "Nearest: docs")):
        assert not talk.bash(f"writeguard scope claim {words}") and cause in talk.told
    assert talk.bash("writeguard scope claim --help") and talk.writable(ALL) == ALL


def test_require_scope_says_how_to_claim(talk, project):
    project.set_policy("", base='allow = ["**"]\nrequire_scope = true')
    assert not talk.bash("touch src/a") and "writeguard scope claim PATTERN" in talk.told
    assert talk.bash("touch /tmp/a") and talk.bash("writeguard scope claim src && touch src/a")


def test_the_command_claims_by_itself_where_no_hook_saw_it(talk, project):
    assert "scope use" in project.cli("scope", "claim", "src").stderr
    assert project.cli("scope", "claim", "docs", CLAUDE_CODE_SESSION_ID="s1").returncode == 0
    assert talk.writable(ALL) == "docs/guide.md"
