import time

import pytest

from guard.policy import frozen_listing
from guard.policy.boundary import Boundary
from guard.policy.model import load_policy
from guard.policy.pin import Pins
from guard.state.beginnings import note_beginning
from tests.guard.policy.rulings import assert_rulings, ruling_on

POLICY = 'allow = ["**"]\nfrozen = ["/tests/", ".env", "/docs/*.md", "!/tests/conftest.py"]\n'


@pytest.fixture
def guarded(project):
    project.write(".writeguard.toml", POLICY)
    project.write(".gitignore", ".env\n")
    for name in (".env", "tests/conftest.py", "tests/__pycache__/a.pyc", "tests/node_modules/a/.env"):
        project.write(name)
    return project


def boundary_of(project, conversation, cwd="."):
    return Boundary(load_policy(str(project.root)), str(project.root / cwd), Pins((), conversation))


def begin(project, conversation):
    time.sleep(0.02)  # a file's time lags behind the clock
    note_beginning(conversation, time.time())
    boundary_of(project, conversation).note_frozen_files()
    time.sleep(0.02)


def test_what_is_there_cannot_be_changed_removed_or_replaced(guarded):
    denied = (
        "echo x >> .env; rm tests/test_app.py; rm -r tests; mv tests old; cp README.md .env; chmod +x docs/guide.md"
    )
    denied += "; sed -i s/a/b/ docs/*.md; mv README.md docs/guide.md; find . -name '*.py' -delete; rm -r docs"
    allowed = "touch tests/test_new.py; cp .env src/.env; rm tests/conftest.py; touch tests/test_$(date +%s).py"
    allowed += "; rm -r tests/__pycache__ tests/node_modules; mktemp -p tests"
    assert [command for command in denied.split("; ") if not guarded.judge(command).refused] == []
    assert [command for command in allowed.split("; ") if guarded.judge(command).refused] == []
    assert ruling_on(guarded.boundary(), ".env").reason.startswith("frozen by `.env` (line 2)")


def test_a_new_file_is_open_to_the_conversation_that_it_came_in(guarded):
    begin(guarded, "one")
    guarded.sh("touch tests/test_new.py src/.env; git add tests/test_new.py; git commit -qm new")
    begin(guarded, "two")
    assert_rulings(boundary_of(guarded, "one"), "tests/test_new.py src/.env", "tests/test_app.py .env")
    assert_rulings(boundary_of(guarded, "two"), refused="tests/test_new.py src/.env")


def test_a_file_stays_frozen_when_it_is_saved_anew_or_removed(guarded):
    begin(guarded, "one")
    guarded.sh("echo a > draft; mv draft .env; rm tests/test_app.py")
    assert_rulings(boundary_of(guarded, "one"), refused=".env tests/test_app.py")


def test_a_new_worktree_has_its_tracked_files_frozen_and_may_get_an_env_file(guarded):
    begin(guarded, "one")
    guarded.sh("git worktree add -q ../tree feature; touch ../tree/tests/test_new.py")
    assert_rulings(boundary_of(guarded, "one", "../tree"), ".env tests/test_new.py", "tests/test_app.py")


def test_folders_that_there_was_no_time_to_list_go_by_their_files_times(guarded, monkeypatch):
    monkeypatch.setattr(frozen_listing, "WALK_SECONDS", 0)
    begin(guarded, "one")
    guarded.write("tests/test_new.py")
    assert_rulings(boundary_of(guarded, "one"), "tests/test_new.py", ".env tests/test_app.py")


def test_after_the_fact_the_caller_says_what_was_there(guarded):
    guarded.sh("rm tests/test_app.py; touch tests/test_new.py")
    boundary = guarded.boundary().with_existing(lambda path: path.endswith("test_app.py"))
    assert_rulings(boundary, "tests/test_new.py", "tests/test_app.py")


def test_a_grant_opens_one_and_takes_it_off_the_fences_list(guarded):
    assert guarded.cli("grant", ".env").returncode == 0
    listed = sorted(guarded.boundary().frozen_files())
    assert listed == [f"{guarded.root}/docs/guide.md", f"{guarded.root}/tests/test_app.py"]
