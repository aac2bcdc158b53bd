"""How a git command line is read, and what the guard is told about it."""

import re
import shlex

import pytest

from parsers.analysis import analyse_command
from parsers.machine import Machine
from parsers.programs.git.commandline import CommandLine
from parsers.programs.git.syntax import COMPLETE, syntax_of

ACTIONS = {"stash": "push", "worktree": "add", "sparse-checkout": "set"}
# Each writes somewhere that is not modelled, or is meant for git's own use.
LEFT_UNKNOWN = {"--temp", "--build-fake-ancestor", "--super-prefix", "--resolvemsg", "--debug-unpack"}


def effects_of(project, command):
    return analyse_command(command, str(project.root), Machine(project.environment))


@pytest.mark.parametrize("subcommand", sorted(COMPLETE.keys() - {"submodule", "filter-repo"}))
def test_each_option_of_the_real_git_takes_a_value_where_git_says_so(shared, subcommand):
    done = shared.run("git", subcommand, *ACTIONS.get(subcommand, "").split(), "-h")
    rows = re.findall(
        r"(?m)^ {4}(?:(-\w)(?![,\w])|(?:(-\w), )?--(?:\[no-\])?([\w-]+))( [<(]| \.\.\.)?", done.stdout + done.stderr
    )
    assert rows
    for alone, short, long, value in rows:
        for spelling in {alone, short, f"--{long}"} - {"", "--"} if f"--{long}" not in LEFT_UNKNOWN else ():
            options = syntax_of(subcommand).scan([spelling, "word"])
            assert (options.unknown, options.operands) == ([], [] if value else ["word"]), spelling


@pytest.mark.parametrize(
    ("command", "is_unresolved"),
    [
        ("git clone --newer x . made", True),
        ("git reset --newer --hard", True),
        ("git --newer x checkout legacy", True),
        ("git checkout --o legacy", True),
        ("git filter-repo --replace-text rules.txt", True),
        ("git filter-branch --tree-filter 'rm x'", True),
        ("git stash show --newer", False),
        ("git commit --newer -m x", False),
        ("git --newer status", False),
        ("git submodule foreach git status --newer", False),
    ],
)
def test_an_unknown_option_leaves_a_writer_unresolved(shared, command, is_unresolved):
    assert bool(effects_of(shared, command).unresolved) == is_unresolved


@pytest.mark.parametrize(
    ("change", "commands"),
    [
        ("index", "add .; stage x; rm --cached x; restore -S x; apply --cached p; submodule update"),
        (
            "refs",
            "commit; branch x; branch -D x; branch -u o/x; tag v1; tag -d v1; stash; stash clear; fetch; notes add",
        ),
        ("refs", "symbolic-ref HEAD x; reflog expire --all; worktree prune; reset; switch x; update-ref -d x"),
        ("settings", "remote add o u; remote set-url o u"),
        ("remote", "push; push -f o x"),
        ("", "status; branch; branch -a; branch --contains x; branch -l 'x*'; tag; tag -l v*; tag -n; stash list"),
        ("", "remote -v; remote show o; worktree list; push -n; add -n .; commit --dry-run; symbolic-ref HEAD; reflog"),
    ],
)
def test_what_a_command_changes_in_its_repository(change, commands):
    for command in commands.split("; "):
        assert CommandLine(["git", *shlex.split(command)]).change == change, command


@pytest.mark.parametrize(
    ("is_move", "commands"),
    [
        (True, "git checkout main; git checkout -; git checkout -B x o/x; git -C a switch x; git-merge x; git stash"),
        (True, "git checkout main --; git stash pop; git bisect good; git sparse-checkout set a; git submodule update"),
        (False, "git checkout file; git checkout main -- a; git checkout main a; git checkout -p; git checkout -b x"),
        (False, "git stash list; git stash drop; git submodule update -f; git reset --hard; git commit -m merge"),
    ],
)
def test_what_is_a_branch_move(is_move, commands):
    for command in commands.split("; "):
        assert CommandLine(shlex.split(command)).is_branch_move(lambda name: name == "main") == is_move, command


@pytest.mark.parametrize(
    ("command", "in_bulk", "named"),
    [
        ("git reset --hard", "docs/guide.md src/app.py", ""),
        ("git diff src/app.py; git checkout -- src", "src/app.py", ""),
        ("git restore src/app.py docs", "docs/guide.md", "src/app.py"),
        ("git restore src/*.py", "src/app.py", ""),
        ("git restore '*.py'", "src/app.py", ""),
        ("cat notes.txt; git clean -f", "notes.txt", ""),
        ("git clean -f notes.txt", "", "notes.txt"),
        ("git switch --discard-changes feature", "docs/guide.md src/app.py", ""),
        ("git stash -u; git stash drop", "docs/guide.md notes.txt src/app.py", ""),
        ("git stash -u; git stash apply; git stash drop", "", ""),
        ("git switch feature; git rm -r docs", "", ""),
    ],
)
def test_which_files_git_discards(shared, command, in_bulk, named):
    discards = [write for write in effects_of(shared, command).writes if write.discards]
    for is_bulk, expected in ((True, in_bulk), (False, named)):
        paths = {write.path.removeprefix(f"{shared.root}/") for write in discards if write.is_bulk == is_bulk}
        assert paths == set(expected.split())


@pytest.mark.parametrize(
    ("command", "taken"),
    [
        ("git add -A && git commit -m x", "docs/guide.md notes.txt src/app.py"),
        ("git add -A && git commit -m x docs", "docs/guide.md"),
        ("git add notes.txt && git commit -m x --include src", "notes.txt src/app.py"),
        ("git commit -am x", "docs/guide.md src/app.py"),
        ("git commit -m x", ""),
        ("cd src && git add .", "src/app.py"),
        ("git stash push -u -- notes.txt", "notes.txt"),
    ],
)
def test_what_goes_into_the_last_step(shared, command, taken):
    paths = effects_of(shared, command).git[-1].intake.paths()
    assert [path.removeprefix(f"{shared.root}/") for path in paths] == taken.split()
