"""Sparse checkouts, editors and conditions: each prediction is compared with what git then does."""

import pytest

from guard.judging.excludes import covered_by
from parsers.analysis import analyse_command
from parsers.machine import Machine

CLEAN = "git commit -qam wip"


def changed_files(project, command):
    before = project.snapshot()
    project.run("bash", "-c", command)
    after = project.snapshot()
    changed = {path for path in before.keys() | after.keys() if before.get(path) != after.get(path)}
    return {path for path in changed if len(after.get(path) or before[path]) > 1}


@pytest.mark.parametrize(
    ("setup", "command"),
    [
        (CLEAN, "git sparse-checkout set src"),
        (f"{CLEAN}; echo x > archive/a.log; echo '*.log' > .git/info/exclude", "git sparse-checkout set src/vendor"),
        (f"{CLEAN}; git sparse-checkout set src", "git sparse-checkout add docs"),
        (f"{CLEAN}; git sparse-checkout set src", "git sparse-checkout set tests"),
        (f"{CLEAN}; git sparse-checkout set src", "git sparse-checkout disable"),
        (":", "git clean -n --no-dry-run -f"),
        (":", "git rm -q --cached --no-cach README.md"),
        (":", "git restore --conf merge --sou legacy README.md"),
        (":", "git rm -qrf archive && git mv README.md archive"),
        (":", "git bundle create -q docs/all.bundle --all"),
        (":", "git bundle -q create --version=2 x main; git bundle create --version 3 docs/b main"),
        (":", "GIT_EDITOR='tee docs/x' git commit -a"),
        (":", "EDITOR='touch docs/x; echo m >' git tag -a v1"),
        (":", "GIT_EDITOR='sed -i.bak s/first/one/' git commit --amend; touch src/x"),
        (CLEAN, "git -c sequence.editor='touch docs/x; false' rebase -i HEAD"),
        (CLEAN, "GIT_EDITOR=true git merge --edit legacy"),
        (CLEAN, "GIT_EDITOR=true git cherry-pick --edit legacy"),
        (":", "git rev-parse nowhere >/dev/null && touch docs/a; git rev-parse --git-dir >/dev/null && touch docs/b"),
        (":", "git rev-parse --abbrev-ref @{u} && touch docs/a; git symbolic-ref -q HEAD && touch docs/b"),
        (":", "git merge-base --is-ancestor legacy main && touch docs/a || touch docs/b"),
        (":", "git ls-files --error-unmatch notes.txt 2>/dev/null && touch docs/a || touch docs/b"),
        (":", '[ "$(git rev-parse -q --verify x)" ] && touch docs/a; [ "$(git branch --list le*)" ] && touch docs/b'),
        (":", '[ "$(git tag -l v1)" ] && touch docs/a; git show-ref --heads | grep -q nowhere || touch docs/b'),
        (":", "git describe --exact-match && touch docs/a; git check-ignore -q notes.txt || touch docs/b"),
        (":", "git for-each-ref refs/tags | grep -q . && touch docs/a; git branch -a -l x | grep -q . || touch b"),
        (":", "git show-ref -q --heads legacy || touch docs/a; git show-ref --tags legacy || touch docs/b"),
        (":", "git cat-file -e HEAD:README.md && touch docs/a; git rev-parse --verify HEAD~9 && touch docs/b"),
        (":", "git branch x; git show-ref --verify refs/heads/x || touch docs/a; git show-ref y || touch docs/b"),
        (":", "git tag x; git show-ref --verify refs/heads/x || touch docs/a; git rev-parse --verify x || touch b"),
    ],
)
def test_the_prediction_is_what_git_does(project, setup, command):
    project.sh(setup)
    command = command.replace("@ROOT@", str(project.root))
    predicted = project.written(command)
    changed = changed_files(project, command)
    assert changed and {path for path in predicted if path in changed or (project.root / path).is_file()} == changed


@pytest.mark.parametrize(
    "earlier", ["git branch -D legacy", "python3 -m unseen", "test $RANDOM = 1 && git branch -m legacy x"]
)
def test_a_ref_that_an_earlier_step_may_remove_is_undecided(shared, earlier):
    assert shared.written(f"{earlier}; git show-ref -q legacy && touch docs/a || touch docs/b") == {"docs/a", "docs/b"}


@pytest.mark.parametrize(
    "test",
    [
        'git tag v1; [ "$(git tag -l v1)" ]',
        'git branch x; [ "$(git rev-parse -q --verify x)" ]',
        "git branch -f legacy main; git merge-base --is-ancestor legacy main",
        "git add notes.txt; git ls-files --error-unmatch notes.txt",
        "echo x > src/.gitignore; git check-ignore -q src/x",
        "touch src/x; git rev-parse src/x >/dev/null",
    ],
)
def test_the_disk_does_not_answer_a_test_that_an_earlier_step_bears_on(shared, test):
    assert "docs/a" in shared.written(f"{test} && touch docs/a")


@pytest.mark.parametrize(
    "test",
    [
        "git -C src/missing rev-parse --git-dir >/dev/null",
        "git -C src/missing rev-parse --show-toplevel",
        "git -C src/missing show-ref -q --verify refs/heads/main",
        'git -C "$(whoami)-missing" rev-parse --is-inside-work-tree >/dev/null',
        "GIT_INDEX_FILE=../other-index git ls-files --error-unmatch README.md",
        "! git -c core.excludesFile=notes.txt check-ignore -q old",
    ],
)
def test_a_test_may_fail_where_git_is_pointed_elsewhere(project, test):
    command = f"{test} || touch docs/a"
    assert "docs/a" in project.written(command)
    project.sh(command)
    assert (project.root / "docs/a").exists()


def test_judging_a_new_branch_or_tag_makes_none(project):
    before = project.sh("git show-ref")
    project.judge('touch "src/$(git branch x)" "src/$(git tag y)" "src/$(git tag -- z -l)"')
    assert project.sh("git show-ref") == before


@pytest.mark.parametrize(
    ("command", "covered"),
    [
        ("echo '*.orig' >> .git/info/exclude; printf '# mine\\nbuild/\\n' | tee -a .git/info/exclude", []),
        ("echo notes.txt >> .git/info/exclude", ["notes.txt"]),
        ("echo a >> .git/info/exclude; echo archive/ >> .git/info/exclude", ["archive/pentest-2026-03.md"]),
        ("unseen >> .git/info/exclude", None),
    ],
)
def test_what_appended_excludes_would_cover(shared, command, covered):
    machine = Machine(shared.environment)
    (write,) = analyse_command(command, str(shared.root), machine).writes
    assert covered_by(machine, str(shared.root), "".join(text() for text in write.additions)) == covered


def test_a_file_that_is_also_overwritten_has_no_additions(shared):
    effects = analyse_command("echo a >> README.md; echo b > README.md", str(shared.root), Machine(shared.environment))
    assert [write.additions for write in effects.writes] == [None]


@pytest.mark.parametrize("editor", ["sed -i '1a exec touch docs/x'", "echo x touch docs/x >>"])
def test_commands_that_are_added_to_a_plan_are_unresolved(shared, editor):
    assert shared.judge(f'GIT_SEQUENCE_EDITOR="{editor}" git rebase -i HEAD').unresolved
