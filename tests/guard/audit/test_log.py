import csv
import io
import json
import stat
from concurrent.futures import ThreadPoolExecutor

import pytest

from guard.audit import logfile
from guard.audit.masking import loggable


def test_a_record(project):
    project.bash("sed -i s/a/b/ src/vendor/lib.py", agent_id="a1")
    project.bash("touch src/a")
    project.cli("check", "rm README.md")
    (record,) = project.log()
    expected = {
        "version": 1,
        "decision": "deny",
        "project": str(project.root),
        "session": "s1",
        "subagent": "a1",
        "tool": "Bash",
        "scope": None,
    }
    expected |= {
        "command": "sed -i s/a/b/ src/vendor/lib.py",
        "targets": [f"{project.root}/src/vendor/lib.py"],
        "rule": "!/src/vendor/",
    }
    assert expected.items() <= record.items() and record["policy"] and record["time"].endswith("Z")
    assert "excluded by" in project.cli("log", record["id"]).stdout
    assert {stat.S_IMODE(path.stat().st_mode) & 0o077 for path in [project.state, *project.state.rglob("*")]} == {0}


def test_allowed_calls_are_logged_on_request(project):
    project.set_policy("log_allowed = true")
    assert project.bash("touch src/a").stdout == ""
    assert [record["decision"] for record in project.log()] == ["allow"]


@pytest.mark.parametrize(
    "command",
    [
        "API_TOKEN=hunter2 x",
        "export DB_PASSWORD='hunter2 b'",
        "x --password hunter2",
        "x --api-key=hunter2",
        "curl -H 'Authorization: Bearer hunter2'",
        "curl -u me:hunter2",
        "git clone https://me:hunter2@host/x",
        "mysql -phunter2",
        "x ghp_hunter2hunter2hunter2",
        'echo \'{"secret": "hunter2"}\'',
        "cat > .env <<'E'\nhunter2\nE",
        "cat <<A <<B\nx\nA\nhunter2\nB",
        "AWS_SECRET_ACCESS_KEY=hunter2 x",
    ],
)
def test_secrets_and_contents_are_left_out(command):
    assert "hunter2" not in loggable(command)[0]


@pytest.mark.parametrize(
    "command",
    ["cd $PWD; git checkout -- src/tokenizer.py", "mkdir -p a; sort -u b", "python3 - <<E\nopen('a', 'w')\nE"],
)
def test_ordinary_commands_stay_whole(command):
    assert loggable(command) == (command, False)


def test_no_secret_or_content_reaches_the_disk(project):
    project.tool("Write", {"file_path": "docs/a", "content": "hunter2"})
    project.bash("rm $(curl https://me:hunter2@host) " + "x" * 9000)
    text = (project.state / "audit.jsonl").read_text()
    assert "hunter2" not in text and "cut from" in text and len(text) < 5000


def test_32_hooks_at_once_and_a_torn_line(project):
    project.bash("touch docs/first")
    with (project.state / "audit.jsonl").open("a") as file:
        file.write('{"version": 1, "id": "torn')
    with ThreadPoolExecutor(32) as pool:
        assert set(pool.map(lambda number: project.bash(f"touch docs/{number}").returncode, range(32))) == {2}
    assert {record["command"] for record in project.log()} == {f"touch docs/{name}" for name in ["first", *range(32)]}
    assert "1 damaged line" in project.cli("log").stderr


def test_rotation_keeps_the_latest_in_order(project, monkeypatch):
    monkeypatch.setattr(logfile, "LARGEST_FILE", 300)
    for number in range(100):
        logfile.append({"decision": "deny", "number": number})
    numbers = [record["number"] for record in logfile.Reader()]
    assert numbers == list(range(100 - len(numbers), 100)) and len(numbers) < 100
    assert len(list(project.state.glob("audit*.jsonl"))) == logfile.OLDER_FILES + 1


def test_filters_and_statistics(project):
    logfile.append({"decision": "deny", "project": str(project.root), "time": "2001-01-01T00:00:00Z"})
    logfile.append({"decision": "deny", "project": "/another"})
    project.edit("docs/guide.md")
    project.bash("rm docs/guide.md README.md", session="second")
    project.cli("grant", "config.json")
    filters = {
        "": 4,
        "--all-projects": 5,
        "--since 1h": 3,
        "--since 2000-06-01": 4,
        "--session sec": 1,
        "--path docs": 2,
        "--path *.json": 1,
        "--decision grant": 1,
        "--tool edit": 1,
    }
    assert {text: len(project.log(*text.split())) for text in filters} == filters
    assert "2  docs/guide.md" in project.cli("log", "--stats").stdout
    assert "The latest 1 of 4" in project.cli("log", "--limit", "1").stdout
    assert project.cli("log", "--since", "soon").returncode == project.cli("log", "zzz").returncode == 2


def test_workarounds_are_grouped_and_flagged(project):
    assert "second route" not in project.edit("docs/guide.md").stderr + project.edit("docs/guide.md").stderr
    assert "second route" not in project.bash("rm docs/guide.md", session="other").stderr
    assert (
        "second route to docs/guide.md, which was already blocked through Edit"
        in project.bash("sed -i s/a/b/ docs/guide.md").stderr
    )
    project.bash("""python3 -c "open('docs/guide.md', 'w')" """)
    first, *rest = project.log()
    assert [record.get("workaround_of") for record in rest] == [None, None, first["id"], first["id"]]
    summary = project.cli("log").stdout.splitlines()[-1]
    assert "Workaround" in summary and summary.index("Edit") < summary.index("sed -i") < summary.index("python")


def test_commands_stay_text(project):
    blocked = project.bash("=cmd\x1b[2J\u202e > 'docs/\x1b]0;x\x07'")
    outputs = [project.cli("log", *flags).stdout for flags in ([], ["--csv"], ["--stats"], [project.log()[0]["id"]])]
    assert not set("".join(outputs) + blocked.stderr) & set("\x1b\x07\u202e")
    assert next(csv.DictReader(io.StringIO(outputs[1])))["command"].startswith("'=cmd")


def test_grant_by_id_admits_just_the_targets(project):
    command = "touch 'docs/[a] b' ../other/new"
    project.bash(command)
    assert project.cli("grant", project.log()[0]["id"]).returncode == 0
    assert [project.bash(text).returncode for text in (command, "touch 'docs/a b'", "touch ../other/more")] == [0, 2, 2]


def test_replay_of_the_log_and_of_a_damaged_transcript(project):
    project.edit("docs/guide.md")
    project.bash("cat > config.json <<E\n{}\nE")
    project.bash("rm .writeguard.toml")
    project.set_policy("", base='allow = ["/docs/"]')
    output = project.cli("replay", str(project.state / "audit.jsonl")).stdout
    assert (
        "2 of 3 calls" in output
        and '"/config.json"' in output
        and "no pattern in this policy admits" in output
        and "today's disk" in output
    )
    entry = {
        "cwd": str(project.root),
        "message": {"content": [{"type": "tool_use", "id": "1", "name": "Bash", "input": {"command": "rm README.md"}}]},
    }
    done = project.cli("replay", str(project.write("../t.jsonl", f"\ufeff{json.dumps(entry)}\r\n{{torn")))
    assert "1 of 1 call" in done.stdout and "1 line" in done.stderr and (project.root / "README.md").exists()
    assert project.cli("replay", "README.md").returncode == project.cli("replay").returncode == 2


@pytest.mark.parametrize(
    "command",
    [
        'python3 -c \'os.environ["API_KEY"] = "hunter2"\'',
        "python3 - <<E\npassword: str = 'hunter2'\ntoken  = 'hunter2'\nE",
        r'curl -d "{\"password\": \"hunter2\"}" host',
        "PASSWORD=$'hunter2' make",
        "aws configure set aws_secret_access_key hunter2",
        "npm config set //host/:_authToken hunter2",
        "git clone https://hunter2hunter2hunter2@host/a",
        "curl 'host?key=hunter2&sig=hunter2'",
        "gh secret set A --body hunter2",
        "redis-cli -a hunter2",
        "echo hunter2 | docker login --password-stdin",
        "cat > run.sh <<E\nhunter2\nE",
        "tee docs/python <<E\nhunter2\nE",
        "python3 tool.py <<E > a\nhunter2\nE",
        "cat > a <<E\n E\nhunter2\nE",
    ],
)
def test_more_secrets_and_contents_stay_out(command):
    assert "hunter2" not in loggable(command)[0]


@pytest.mark.parametrize("command", ["echo $((1<<2))\nrm a", "cd a && uv run python -u - x <<'E'\nopen('a', 'w')\nE"])
def test_code_is_kept(command):
    assert loggable(command) == (command, False)


def test_a_limit_holds_for_json_and_a_mistyped_record_costs_only_itself(project):
    for name in "ab":
        project.bash(f"touch {name}")
    logfile.append({"decision": "deny", "project": str(project.root), "time": 3})
    assert [record["command"] for record in project.log("--limit", "1")] == ["touch b"]
