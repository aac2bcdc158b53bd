"""The exact fence judges each write by the policy, and says what it refused."""

import os
import shutil
from pathlib import Path

import pytest

from tests.guard.fence.fenced import (
    changes,
    fenced,
    in_python,
    need_exact_fence,
    only_on_linux,
    outcome,
    start,
    succeeds,
)
from tests.needs import need
from tests.project import SCRIPTS, Project

pytestmark = only_on_linux


@pytest.fixture(autouse=True)
def exact_fence():
    need_exact_fence()


def test_each_kind_of_write_is_held(project):
    script = """
        echo x > docs/guide.md; truncate -s0 README.md; rm config.json; mv archive src/; chmod 0 README.md
        touch docs/guide.md docs/new ../other/new ~/new src/vendor/new; mkdir docs/sub; mkfifo docs/pipe
        ln -s x docs/link; ln notes.txt src/hard; echo x > src/docs-link/guide.md; echo x > .writeguard.toml
        mv src/util.py docs/; mv src/vendor src/v; mv src tests/; touch -h src/docs-link/.; rm -rf .git ../other
        echo x >> /proc/self/cwd/README.md; echo x >> //proc/./self/cwd/README.md; echo x >> src/../README.md
        exec 3< docs 4< README.md; echo x > /dev/fd/3/guide.md; echo x > /dev/fd/4
        ln -s /proc/self/cwd/docs tests/own; echo x > tests/own/guide.md; rm tests/own
        sed -i s/old/new/ src/app.py; t=$(mktemp) && mv $t tests/made
    """
    assert changes(project, script) == {"src/app.py", "tests/made"}
    assert project.sh("git log --oneline")


def test_calls_that_no_shell_makes_are_held(project):
    code = """
import ctypes, os, socket, struct
libc = ctypes.CDLL(None)
libc.prctl(4, 0, 0, 0, 0)  # no longer dumpable
readme, docs = os.open("README.md", os.O_RDONLY), os.open("docs", os.O_RDONLY)
unnamed = os.open("src", os.O_TMPFILE | os.O_WRONLY)
for attempt in (
    lambda: os.fchmod(readme, 0), lambda: os.utime(readme), lambda: os.truncate("README.md", 0),
    lambda: os.setxattr("README.md", "user.x", b""), lambda: os.unlink("guide.md", dir_fd=docs),
    lambda: os.open("README.md", os.O_RDONLY | os.O_TRUNC), lambda: socket.socket(socket.AF_UNIX).bind("docs/s"),
    lambda: os.link(f"/proc/self/fd/{unnamed}", "named", dst_dir_fd=docs, follow_symlinks=True),
):
    try:
        attempt()
    except PermissionError:
        print("refused")
print(libc.syscall(437, docs, b"/guide.md", struct.pack("QQQ", os.O_WRONLY | os.O_TRUNC, 0, 0x10), 24))
print(libc.syscall({"x86_64": 316}.get(os.uname().machine, 276), -100, b"src/app.py", -100, b"README.md", 2))
open("src/made", "w")
"""
    done, changed = outcome(project, in_python(code))
    assert (done.stdout.split(), changed) == (["refused"] * 8 + ["-1", "-1"], {"src/made"})


def test_patterns_hold_for_files_that_do_not_exist_yet(project):
    project.set_policy('protect = [".env"]', base='allow = ["*", "!/archive/", "!*.key"]\n')
    script = """
        mkdir -p .claude deep/er; echo {} > .claude/settings.local.json; touch deep/er/{a.key,.env,.writeguard.toml,ok}
        touch archive/new; mkdir /tmp/$$; touch /tmp/$$/b.key; mv /tmp/$$ brought; rm -rf /tmp/$$ brought
    """
    assert changes(project, script) == {".claude", "deep", "deep/er", "deep/er/ok"}


def test_a_call_that_must_fail_gets_its_own_error_and_no_report(project):
    script = """
        mkdir -p docs; rm -f docs/none; ! rmdir docs; ! touch docs/none/x; ! mv docs/none src/; ! ln -s x README.md
        perl -e 'rename "README.md", "README.md" or die $!'
        perl -e 'link "README.md", "src/hard" or $!{EXDEV} or die $!'
        echo x > /dev/null; echo shown > /dev/stdout; touch /dev/null
    """
    done = fenced(project, script)
    assert (done.returncode, done.stdout) == (0, "shown\n")
    assert "writeguard" not in done.stderr and "Permission denied" not in done.stderr and not project.log()


def test_a_refusal_is_named_logged_once_and_can_be_granted(project):
    script = "for i in 1 2 3; do cp README.md src/vendor/lib.py; done 2> /dev/null; true"
    done = fenced(project, script)
    (record,) = project.log()
    assert done.returncode == 0
    assert done.stderr.count("src/vendor/lib.py  modified by `cp`: excluded by `!/src/vendor/` (line 1)") == 1
    assert "writeguard grant src/vendor/lib.py" in done.stderr and record["id"] in done.stderr
    assert (record["decision"], record["tool"], record["rule"]) == ("deny", "fence", "!/src/vendor/")
    assert record["targets"] == [f"{project.root}/src/vendor/lib.py"] and script in record["command"]
    assert project.cli("grant", record["id"]).returncode == 0
    assert changes(project, script) == {"src/vendor/lib.py"}


def test_probes_of_a_config_folder_do_not_drown_the_rest(project):
    project.write("../home/.config/tool/keep")
    done = fenced(project, "touch ~/.config/tool/{1..700} 2> /dev/null; sed -i s/a/b/ docs/guide.md 2> /dev/null")
    lines = done.stderr.splitlines()
    assert "docs/guide.md  modified by `sed`" in lines[1] and len(lines) < 12
    assert "writeguard grant docs/guide.md" in done.stderr


def test_a_name_stays_text_in_the_report(project):
    assert "docs/a\\x1b[2J\\n" in fenced(project, "touch $'docs/a\\e[2J\\n\\xff' 2> /dev/null").stderr


def test_warn_mode_reports_and_lets_through_all_but_what_is_protected(project):
    project.set_policy('mode = "warn"')
    done, changed = outcome(project, "for f in docs/guide.md new ~/new .writeguard.toml; do echo x > $f; done")
    assert changed == {"docs/guide.md", "new", "../home/new"}
    assert "were let through" in done.stderr
    assert {record["decision"] for record in project.log()} == {"warn", "deny"}


def test_temporary_files_are_tolerated_and_leftovers_kept(project):
    project.set_policy("", base='allow = ["/src/", "/README.md", "/docs/*.md", "/archive/later.md"]\n')
    succeeds(
        project,
        """sed -i s/old/new/ README.md docs/guide.md; echo x > _tmp_1; mv _tmp_1 _tmp_2; rm _tmp_2
        mkdir .tmp; touch .tmp/a; mv .tmp src/built; echo x > archive/.draft; mv archive/.draft archive/later.md""",
    )
    done, changed = outcome(project, "echo work > stray; mkdir -p out/a; touch out/a/b docs/x.txt docs/x.md; ls stray")
    assert (done.returncode, changed) == (0, {"docs/x.md"})
    assert "stray  created by `bash`" in done.stderr
    kept = Path(done.stderr.partition("is kept in ")[2].partition("\n")[0])
    assert [path.read_text() for path in kept.rglob("stray")] == ["work\n"] and list(kept.rglob("b"))


def test_what_is_never_tolerated(project):
    project.set_policy('protect = [".env"]\n', base='allow = ["/src/", "!*.key"]\n')
    script = """
        for f in .env a.key docs/new; do touch $f && echo made $f; done; mkdir .claude && echo made .claude
        mv src/app.py moved && echo moved; touch draft; mv src/app.py draft && echo replaced; rm draft
        sed -i s/old/new/ README.md
    """
    done, changed = outcome(project, script)
    assert (done.stdout, changed) == ("", set())
    assert "README.md  modified by `sed`" in done.stderr


def test_a_formatter_that_opens_every_file_is_stopped_only_where_it_changes_one(project):
    code = """import sys
for name in sys.argv[1:]:
    with open(name, "r+") as file:
        if "unsaved" in file.read():
            file.write("fixed")
"""
    for name in ("end-of-file-fixer", "stranger"):
        project.write(f"../{name}", code)
    done, changed = outcome(project, "python ../end-of-file-fixer README.md docs/guide.md config.json src/app.py")
    assert (done.returncode, changed) == (0, {"src/app.py"})
    assert [record["targets"] for record in project.log()] == [[f"{project.root}/docs/guide.md"]]
    assert "PermissionError" in fenced(project, "python ../stranger README.md").stderr


def test_allowed_files_stay_in_a_new_folder(project):
    project.set_policy("", base='allow = ["*.md"]\n')
    assert changes(project, "mkdir new; touch new/a.md new/b.txt") == {"new", "new/a.md"}


def test_scopes_grants_and_outside_apply(project):
    project.set_policy('outside = ["~/notes/"]\n[scopes.a]\nallow = ["/docs/"]\n[scopes.b]\nallow = ["/later/on/"]')
    project.cli("scope", "use", "b")
    project.cli("grant", "config.json", "../other/main.py", "../home/missing.txt")
    script = """
        mkdir -p later/on ~/notes; touch later; sed -i s/old/new/ ../other/main.py
        for f in docs/a later/on/a config.json README.md ~/notes/a ~/missing.txt ~/two.txt ~/.bashrc ~/.profile; do
            echo x > $f
        done
    """
    made = {"later", "later/on", "later/on/a", "../home/notes", "../home/notes/a", "../home/missing.txt"}
    assert changes(project, script) == made | {"config.json", "../other/main.py"}


def test_a_running_command_sees_a_later_grant_even_beyond_landlock(project):
    work = """umask 077; mkdir ../far; cd ../far; echo a > a; echo b >> a; ln a b; ln -s a c; mv b d; mkfifo p
        truncate -s 3 a; rm p; mkdir e; rmdir e; mv d ../repo/src/; cd ../repo; echo x > docs/guide.md"""
    with start(project, f"echo x > docs/guide.md; mkdir ../far; echo ready; read; set -e; {work}") as process:
        process.stdout.readline()
        assert project.cli("grant", "docs/guide.md", f"{project.base}/far/").returncode == 0
        process.communicate("\n", timeout=30)
    assert (process.returncode, project.read("docs/guide.md"), project.read("src/d")) == (0, "x\n", "a\nb")
    assert sorted(os.listdir(project.base / "far")) == ["a", "c"]
    assert (project.base / "far/a").stat().st_mode & 0o777 == 0o600


def test_under_a_pin_only_a_package_manager_writes_the_lock_file(project):
    project.set_policy("", base='allow = ["*"]\n')
    project.write("pnpm-lock.yaml", "old")
    code = 'fs = require("fs"); fs.writeFileSync("lock.1", "new"); fs.renameSync("lock.1", "pnpm-lock.yaml")'
    project.write("../pnpm.cjs", code)
    project.write("../other.cjs", code)
    need(shutil.which("node"), "node")
    assert changes(project, "node ../other.cjs; touch src/a docs/a", WRITEGUARD_SCOPE="src") == {"src/a"}
    assert changes(project, "node ../pnpm.cjs", WRITEGUARD_SCOPE="src") == {"pnpm-lock.yaml"}


def test_a_conversation_is_named_by_a_flag(project):
    project.event("UserPromptSubmit", prompt="@scope:tests @grant:README.md")
    script = "touch src/a tests/a; echo x > README.md"
    project.cli("run", "--session", "s1", "--client", "codex", "--", "bash", "-c", script)
    assert (project.read("README.md"), (project.root / "src/a").exists()) == ("x\n", False)
    assert [(record["session"], record["client"]) for record in project.log("--tool", "fence")] == [("s1", "codex")]
    assert changes(project, "touch src/a README.md") == {"src/a"}


def test_a_whole_client_writes_its_folder_and_only_its_hook_the_state(project):
    project.write("../payload", '{"hook_event_name": "PreToolUse", "session_id": "s", "tool_name": "Bash", "cwd": '
        f'"{project.root}", "tool_input": {{"command": "rm README.md"}}}}')  # fmt: skip
    script = f"""mkdir -p ~/.codex/sessions; touch ~/.codex/hooks.json ~/.local/state/writeguard/x
        {SCRIPTS}/writeguard-hook < ../payload"""
    project.cli("run", "--whole-client", "codex", "--", "bash", "-c", script)
    assert os.listdir(project.home / ".codex") == ["sessions"] and not (project.state / "x").exists()
    assert {record["tool"] for record in project.log()} == {"Bash", "fence"}


def test_around_a_whole_client_only_its_hook_names_the_conversation(project):
    project.event("UserPromptSubmit", prompt="@grant:README.md")
    code = "import os; from guard.fence.presence import note_conversation; note_conversation('s1')\n"
    code += f"os.link('config.json', '{project.state}/linked')"
    for name, text in (("stranger", "# old\ntext\n"), ("writeguard-hook", "x\n")):
        script = f"python {project.write(f'../{name}', code)}; echo x > README.md"
        project.cli("run", "--whole-client", "codex", "--", "bash", "-c", script)
        assert (project.read("README.md"), (project.state / "linked").exists()) == (text, name != "stranger")


def test_a_project_in_a_temporary_folder(project, tmp_path):
    inner = Project(tmp_path).build()
    assert changes(inner, "touch new docs/new ../other/new; t=$(mktemp) && mv $t src/made") == {"src/made"}


def test_output_that_was_sent_to_a_file_can_be_opened_again(project):
    project.sh("writeguard run -- sh -c 'echo a > /dev/stdout; echo b >> /dev/stderr' > ../out 2> docs/errors")
    assert (project.read("../out"), project.read("docs/errors")) == ("a\n", "b\n")


def test_a_dependency_may_ship_its_authors_settings(project):
    succeeds(project, "mkdir -p src/node_modules/x/.claude; touch src/node_modules/x/.claude/settings.local.json")


def test_landlock_holds_even_if_the_supervisor_is_misled(project):
    from guard.fence import landlock

    if not landlock.is_available():
        pytest.skip("needs a kernel with Landlock")
    code = """from guard.fence.exact import enforcer, ruleset
enforcer.Enforcer.check = lambda *_: None
ruleset.LandlockRuleset.permits = lambda *_: True
from guard.entry import main
main()"""
    project.run("python", "-c", code, "run", "--", "touch", "../other/new", "docs/new")
    assert [(project.root / name).exists() for name in ("../other/new", "docs/new")] == [False, True]
