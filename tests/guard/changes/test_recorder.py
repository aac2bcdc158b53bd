"""What a command in the exact fence does to repositories and folders is undone from its recording."""

import time

import pytest

from tests.guard.changes.talk import Talk, files_in, undo, user
from tests.guard.fence.fenced import fenced, need_exact_fence, only_on_linux, start

pytestmark = only_on_linux


@pytest.fixture
def wide(project):
    need_exact_fence()
    project.set_policy('branch_moves = "allow"', base='allow = ["**"]\n')
    project.sh(
        """
        printf '.env\\nnode_modules/\\n' > .gitignore; git add .gitignore .writeguard.toml; git commit -qm wide
        git clone -q ../other ext; cd ext; echo mine >> main.py; git commit -qam unpushed; echo K=1 > .env; cd ..
        mkdir -p docs/node_modules/a docs/empty; echo lib > docs/node_modules/a/index.js; sleep 0.02
        """
    )
    Talk(project).stop()
    return project


@pytest.mark.parametrize(
    "script",
    [
        "rm -rf ext",
        'd=$(mktemp -d); mv ext "$d"; rm -rf "$d"',
        "mv ext moved; mv docs manual; echo x >> manual/guide.md",
        "git clone -q ../other fresh; git stash -q; git stash drop -q; git branch -qD legacy",
        "git rm -q README.md; git commit -q --amend -m new; git branch -qD feature legacy\n"
        "git reflog expire --expire=now --all; git gc -q --prune=now",
    ],
)
def test_all_is_as_it_was(wide, script):
    def everything():
        folders = wide.sh("find . -name .git -prune -o -type d -print | sort")
        return (
            files_in(wide.root),
            folders,
            wide.sh("git rev-parse feature legacy; git fsck --no-dangling; git -C ext log"),
        )

    before = everything()
    done = fenced(wide, script)
    assert done.returncode == 0, done.stderr
    done = undo(wide)
    assert (done.status, everything()) == (0, before), done.text


def test_the_users_later_edit_of_the_same_file_is_not_the_commands(wide):
    with start(wide, "echo agent > README.md; echo agent > config.json; echo ready; read") as process:
        process.stdout.readline()
        while "README.md" not in user(wide, "undo", "--list").text:
            time.sleep(0.1)
        wide.sh("echo mine >> README.md")
        process.communicate("\n", timeout=30)
    assert (undo(wide).status, wide.read("README.md")) == (1, "agent\nmine\n")
    assert "old" in wide.read("config.json")
