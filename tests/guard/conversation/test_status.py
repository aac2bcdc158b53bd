import json


def test_the_line_follows_the_project_and_the_conversation(project, in_process):
    assert "no hook installed" in project.cli("status").stdout
    project.cli("install")
    project.event("UserPromptSubmit", prompt="@scope:src @grant:docs/guide.md")
    assert [project.edit("tests/a").returncode, project.edit("docs/a", session="s2").returncode] == [2, 2]
    assert project.cli("status").stdout == (
        "writeguard: scope all | deny mode | hook, diff check | 0 grants | 2 stops today\n"
    )
    asked = json.dumps({"session_id": "s1", "cwd": str(project.root), "model": {"id": "m"}})
    assert project.cli("status", stdin=asked, cwd="../home").stdout == (
        "writeguard: scope src | deny mode | hook, diff check | 1 grant | 1 stop\n"
    )


def test_a_problem_is_part_of_the_line(project):
    assert project.cli("status", cwd="../other").stdout.startswith("writeguard: off")
    project.set_policy("mode = 5")
    done = project.cli("status")
    assert (done.returncode, done.stdout.count("\n")) == (0, 1) and "blocking all writes" in done.stdout


def test_it_needs_no_standard_input(project):
    assert project.sh("writeguard status <&-").startswith("writeguard: scope all | deny mode")
