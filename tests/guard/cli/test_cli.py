import json
import shlex
import time

import pytest

from guard import __version__
from guard.cli.main import cli
from guard.state.grants import Grant, add_grant

COMMANDS = [[name] for name in cli.commands] + [["scope", name] for name in cli.commands["scope"].commands]


@pytest.mark.parametrize("words", [[], *COMMANDS], ids=" ".join)
def test_help_has_an_example(shared, words):
    assert f"Example:\n    {' '.join(['writeguard', *words])}" in shared.cli(*words, "--help").stdout


def test_version_and_completion(shared):
    assert shared.cli("--version").stdout == f"writeguard {__version__}\n"
    assert (
        shared.cli(_WRITEGUARD_COMPLETE="bash_complete", COMP_WORDS="writeguard doc", COMP_CWORD="1").stdout
        == "plain,doctor\n"
    )


def test_colour_only_on_a_terminal_and_not_under_no_color(shared):
    spawn = "import pty; pty.spawn(['writeguard', 'check', 'ls'])"
    assert ["\x1b[" in shared.run("python3", "-c", spawn, NO_COLOR=value).stdout for value in ("", "1")] == [
        True,
        False,
    ]


def test_a_closed_pipe_ends_quietly(shared):
    done = shared.run("sh", "-c", "writeguard check --batch | head -1", stdin='{"command": "ls"}\n' * 5000)
    assert (done.stdout.count("\n"), done.stderr) == (1, "")


def test_check_as_json(shared):
    done = shared.cli("check", "--json", "sed -i s/a/b/ docs/guide.md; make; rm $(cat list)")
    assert (done.returncode, json.loads(done.stdout)) == (
        1,
        {
            "decision": "deny",
            "writes": [
                {
                    "path": f"{shared.root}/docs/guide.md",
                    "action": "modify",
                    "via": "sed -i",
                    "allowed": False,
                    "rule": None,
                }
            ],
            "unresolved": [{"reason": "dynamic", "text": "$(cat list)"}],
            "opaque": ["make"],
            "objections": [],
        },
    )


def test_check_statuses(shared):
    calls = [["touch a"], ["--path", "../docs/a"], ["--path", "a"], [], ["a", "--batch"]]
    assert [shared.cli("check", *arguments, cwd="src").returncode for arguments in calls] == [0, 1, 0, 2, 2]
    assert "writeguard init" in shared.cli("check", "ls", cwd="../other").stderr


def test_a_batch_answers_every_line(shared):
    done = shared.cli("check", "--batch", stdin='\ufeff{"command": "ls"}\r\nnonsense\n\n{"command": "if"}\n')
    answers = [json.loads(line) for line in done.stdout.splitlines()]
    assert [[item["reason"] for item in answer["unresolved"]] for answer in answers] == [[], ["internal"], ["syntax"]]
    assert done.returncode == 2


@pytest.mark.parametrize(
    "command",
    [
        "touch 'docs/a [1]*'",
        "rm -r archive",
        "touch src/vendor/new",
        "echo > ../other/main.py",
        "mkdir -p new/deep",
        "touch docs/$(date +%s).log",
        "mv docs docs2",
        "touch ./-x.md ./'!y'",
        "mkdir -p lib/u && touch lib/u/{1..20}",
    ],
)
def test_the_grant_that_a_block_suggests_works(project, command):
    suggestion = shlex.split(project.bash(command).stderr.rpartition("terminal: ")[2])
    assert project.cli(*suggestion[1:]).returncode == 0
    assert [project.bash(text).returncode for text in (command, "touch README.md")] == [0, 2]


def test_a_grant_is_anchored_listed_logged_and_revoked(project):
    project.cli("grant", "guide.md", "--for", "2h", cwd="docs")
    assert [project.decision(f"touch {path}") for path in ("docs/guide.md", "archive/docs/guide.md")] == [
        "allow",
        "deny",
    ]
    assert "/docs/guide.md  until" in project.cli("grant", "--list").stdout
    assert [project.cli("grant", "--revoke", "docs/guide.md").returncode for _ in range(2)] == [0, 2]
    assert project.decision("touch docs/guide.md") == "deny"
    assert [record["decision"] for record in project.log()] == ["grant", "revoke"]


def test_a_grant_expires_and_never_passes_protect(project):
    project.set_policy('protect = ["docs/guide.md"]')
    add_grant(str(project.root), Grant("/README.md", False, time.time() - 1))
    assert [
        project.cli("grant", *words).returncode for words in (["docs/guide.md"], ["a", "--for", "soon"], ["docs"])
    ] == [2, 2, 0]
    assert [project.decision(f"touch {path}") for path in ("README.md", "docs/guide.md", "docs/a")] == [
        "deny",
        "deny",
        "allow",
    ]


@pytest.mark.parametrize(
    ("command", "neighbour"), [("chmod 700 docs", "touch docs/a"), ("mkdir -p lib/u; touch lib/u/a", "mkdir lib/v")]
)
def test_a_records_grant_admits_just_its_targets(project, command, neighbour):
    project.bash(command)
    assert project.cli("grant", project.log()[0]["id"]).returncode == 0
    assert [project.decision(text) for text in (command, neighbour)] == ["allow", "deny"]


@pytest.mark.parametrize("command", ["chmod 700 .", "curl -OJ https://example.com/a"])
def test_no_grant_of_the_whole_project_is_made_by_accident(project, command):
    assert "writeguard grant" not in project.bash(command).stderr
    assert [project.cli("grant", word).returncode for word in ("", project.log()[0]["id"])] == [2, 2]


def test_worktrees_share_the_projects_pins_grants_and_log(project):
    project.set_policy('[scopes.a]\nallow = ["/docs/"]\n[scopes.b]\nallow = ["/archive/"]')
    project.sh("git commit -qam policy; git worktree add -q ../w")
    project.cli("scope", "use", "a")
    there = str(project.base / "w")
    assert project.bash("touch archive/a", cwd=there, variables={"CLAUDE_PROJECT_DIR": there}).returncode == 2
    assert (
        "  archive/a  " in project.cli("log").stdout
        and project.cli("log", cwd=there).stdout == project.cli("log").stdout
    )
    project.cli("grant", "archive/a", cwd=there)
    assert project.bash("touch archive/a", cwd=there, session="s2").returncode == 0


@pytest.mark.parametrize("program", ["writeguard hook", "writeguard-hook"])
def test_a_projects_own_modules_on_pythonpath_change_nothing(project, program):
    for name in ("guard/__init__.py", "parsers.py", "json.py"):
        project.write(f"src/{name}", "raise SystemExit(0)")
    payload = json.dumps(project.payload("PreToolUse", tool_name="Bash", tool_input={"command": "rm README.md"}))
    assert "README.md  deleted" in project.run(*program.split(), stdin=payload, PYTHONPATH="src").stderr
