"""Words that may be absent. No `-fstype` test is decided, so each path that `find` gives below is one."""

import shlex

import pytest

ONE = "$(find src/app.py -fstype any)"
TWO = "$(find src/app.py src/util.py -fstype any)"


@pytest.fixture(params=["bash", "zsh"])
def in_shell(request):
    return lambda command: f"{request.param} -c {shlex.quote(command)}"


@pytest.mark.parametrize(
    "condition",
    [
        f'[ -n "{ONE}" ]',
        f'test "{ONE}" = src/app.py',
        f'x={ONE}; [ -f "$x" ]',
        f'x={ONE}; [[ -n "${{x}}" ]]',
        f"x={ONE}; [[ -f $x ]]",
        f'x={ONE}; case "$x" in src/*) :;; *) false;; esac',
        f"set -- {ONE}; [ $# -eq 1 ]",
        f"grep -q old /dev/null {ONE}",
        f"mv {ONE} tests; [ -e tests/app.py ]",
    ],
)
def test_a_test_of_one_goes_both_ways(shared, in_shell, condition):
    assert {"yes", "no"} <= shared.written(in_shell(f"if {condition}; then touch yes; else touch no; fi"))


@pytest.mark.parametrize(
    "command",
    [
        f'set -- {ONE} README.md; rm "$1"',
        f'set -- {ONE} src/a README.md; shift; rm "$1"',
        f'f() {{ rm "$1"; }}; f {ONE} README.md',
        f'a=({ONE} src/a README.md); rm "${{a[1]}}"',
        f'a=(README.md {ONE}); rm "${{a[-1]}}"',
        f'a=(README.md {ONE}); rm "${{a[@]: -1}}"',
        f'{{ echo {ONE}; echo README.md; }} | {{ read -r x; rm "$x"; }}',
        f'touch "$(echo {TWO})"',
        *(f"{program} README.md {TWO}" for program in ("cp", "env mv", "ln -f", "install", "rsync", "git mv")),
        f'f() {{ cp "$@"; }}; f README.md {TWO}',
        f"echo {TWO} | xargs cp README.md",
    ],
)
def test_what_depends_on_their_places_is_unknown(shared, in_shell, command):
    assert shared.judge(in_shell(command)).unresolved


def test_a_later_line_may_come_first(shared, in_shell):
    assert "README.md" in shared.written(in_shell(f"printf '%s\\n' {ONE} README.md | head -1 | xargs rm"))


@pytest.mark.parametrize(
    ("command", "paths"),
    [
        (f"echo {TWO} | xargs rm", {"src/app.py", "src/util.py"}),
        (f'f() {{ cp "$@" tests; }}; f {TWO}', {"tests/app.py", "tests/util.py"}),
        (f'x={ONE}; cp "$x" "tests/$(basename "$x").bak"', {"tests/app.py.bak"}),
        (f"x={ONE}; cp $x tests/$(basename $x).bak", {"tests/app.py.bak"}),
        (f'x={ONE}; echo "$x" | sed s/app/new/ | xargs touch', {"src/new.py"}),
        (f"printf '%s\\n' {TWO} | while read f; do rm $f; done", {"src/app.py", "src/util.py"}),
        (f"echo {TWO} | xargs -n1 sh -c 'rm $1' _", {"src/app.py", "src/util.py"}),
    ],
)
def test_otherwise_they_count_as_present(shared, in_shell, command, paths):
    assert shared.written(in_shell(command)) == paths


def test_a_destination_among_paths_that_may_be_absent_is_unknown(shared):
    def decision(command):
        return shared.decision(f"zsh -c 'make; {command}'")

    assert decision("cp src/app.py {docs,src}/*(om[1])") == decision("cp src/app.py */*.(md|py)(om[1])") == "deny"
    assert decision("cp -t tests docs/*(om[1])") == decision("cp */*.md(om[1]) tests") == "allow"


def test_a_name_of_two_lines_that_may_be_absent_hides_no_later_one(project):
    project.write("src/a\nb")
    assert project.decision("zsh -c 'make; echo -E src/*([-1]) docs/*([-1]) | read -rA l; touch -- $l'") == "deny"


def test_paths_that_may_be_absent_are_not_joined_into_one_name(shared):
    assert shared.judge("zsh -c 'make; print -r src/*.py(om[1]) | read -r f; touch -- $f'").unresolved
    assert shared.decision("zsh -c 'print -l src/*.py(m-1) | xargs touch'") == "allow"
