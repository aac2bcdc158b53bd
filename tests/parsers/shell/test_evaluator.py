"""What the labelled cases cannot show: unknown values, undecided branches and exact expansions."""

import subprocess

import pytest

from parsers.shell.state import State

EXPANSIONS = [
    "v=a.b.c; touch ${v%.*} ${v%%.*} ${v#*.} ${v##*.} ${v/./-} ${v//./_} ${v/#a/x} ${v/%c/y} ${v^^} "
    "${v:2:2}x n${#v} ${v: -1}z",
    "v='p q'; touch $v \"$v\" a${v}b",
    'a=(x \'y z\'); touch "${a[@]}" "j${a[*]}" "${a[@]/#/p}" n${#a[@]} k${!a[@]}',
    "touch {a,b{1..3..2}}.{x,y} {08..10} {q} c{,d}",
    "set -- 'a b' c; shift; touch \"$@\" n$# ${2:-none} ${1:+some}",
    "touch n$((2**3 % 5 + (7 > 3 ? 1 : 9))) m$((0x10 / 3)) l$((-7 / 2))",
    "IFS=:; v=a:b; touch $v",
    "v=a; touch ${v/a/x&y}",
    "shopt -s nocasematch; case A in a) touch same;; *) touch other; esac",
    "mkdir d; pushd d; touch ${DIRSTACK[1]}/x",
    "mkdir d; exec 3< d; echo x > /dev/fd/3/x",
    "touch $(printf '%03d-%s ' 1 a 2 b) $(seq -w 9 10) $(echo A-B | tr A-Z a-z | cut -d- -f2)",
    "touch $'\\x41\\101\\u00e9'",
    "[[ ab12 =~ ^([a-z]+)([0-9]+)$ ]] && touch ${BASH_REMATCH[2]}",
    "case ab in a?) touch one;& x) touch two;; *) touch three; esac",
    "for i in 1 2; do for j in a b; do touch $i$j; continue 2; done; done",
    "f() { local v=in; g; }; g() { touch $v; }; v=out; f; g",
    "mkdir d && cd $_ && touch x",
    "v=1; (v=2); echo | v=3; touch $v",
    "set -e; touch a; false; touch b",
    "echo a > l; echo b >> l; touch $(<l)",
    'printf \'a b c\\n\' | { read x y; touch "$x" "$y"; }',
    "touch $(echo a.py | sed -E 's/(.*)\\.py/test_\\1/')",
]


@pytest.mark.parametrize("command", EXPANSIONS)
def test_expands_as_bash_does(project, command):
    (project.root / "empty").mkdir()
    predicted = project.written(f"cd empty; {command}")
    subprocess.run(["bash", "-c", command], cwd=project.root / "empty")
    assert predicted == {str(path.relative_to(project.root)) for path in (project.root / "empty").rglob("*")} != set()


@pytest.mark.parametrize(
    ("command", "paths"),
    [
        ("if make; then f=a; else f=b; fi; touch $f", {"a", "b"}),
        ("make && cd src; touch x", {"src/x", "x"}),
        ("make && cd src && touch x", {"src/x"}),
        ("make || exit; cd src; touch x", {"src/x"}),
        ("make && { mkdir src/d; cd src/d; touch x; }", {"src/d", "src/d/x"}),
        ("make && mkdir src/d; cd src/d; touch x", {"src/d", "src/d/x", "x"}),
        ("make; [ -f README.md ] || touch x", {"x"}),
        ("mkdir src/d || touch x", {"src/d", "x"}),
        (
            "i=0; while curl -s x; do i=$((i+1)); touch src/$i.log; done",
            {"src/1.log", "src/2.log", "src/3.log", "src/*.log", "src/4.log"},
        ),
        ('cp "$(curl x)" tests/', {"tests/*"}),
        ('touch "tests/$(basename "$(curl x)")"', {"tests/*"}),
        ("$SUDO rm $FLAGS README.md", {"README.md"}),
        ("f() { f; touch x; }; f", {"x"}),
    ],
)
def test_both_sides_of_what_is_undecided_count(shared, command, paths):
    assert shared.written(command) == paths


@pytest.mark.parametrize(
    ("command", "text"),
    [
        ('rm "$(curl x)"', "$(curl x)"),
        ('touch "src/$(curl x)"', "$(curl x)"),
        ('rm -rf "$BUILD_DIR"', "$BUILD_DIR"),
        ("read f; rm $f", "standard input"),
        ("curl x | xargs rm", "curl x"),
        ("make; rm $(cat notes.txt)", "cat notes.txt"),
        ('eval "$(tool env)"; touch $place', "$place"),
        ('p=src; while make; do p=$p/..; done; touch "$p/x"', "$p"),
        ('touch "$(make > /dev/null && echo a; make > /dev/null || echo b)"', "undecided"),
        ("curl x | git apply", "curl x"),
    ],
)
def test_an_unknown_target_is_unresolved_and_named(shared, command, text):
    verdict = shared.judge(command)
    assert [item.reason for item in verdict.unresolved][:1] == ["dynamic"]
    assert text in verdict.unresolved[0].text
    assert shared.decision(command) == "deny"


@pytest.mark.parametrize(
    "command",
    [
        'x=$(curl x); echo "$x" > src/a',
        'cd "$(curl x)" && ls',
        'sed -n "$(curl x)p" README.md',
        "for i in $(seq 1 99999); do sleep 1; done",
    ],
)
def test_an_unknown_value_that_no_write_uses_is_harmless(shared, command):
    assert shared.decision(command) == "allow"


@pytest.mark.parametrize(
    "command",
    [
        "make",
        'eval "$(mise activate bash)"',
        "curl x | sh",
        "ssh host rm -rf docs",
        "docker run x rm README.md",
        "$(curl x) a",
    ],
)
def test_opaque(shared, command):
    verdict = shared.judge(command)
    assert verdict.opaque and not verdict.findings and not verdict.unresolved


@pytest.mark.parametrize(
    ("script", "arguments", "decision"),
    [
        ('cd "$(dirname "$0")/.."\necho x > README.md', "", "deny"),
        ('cd "$(dirname "${BASH_SOURCE[0]}")"\necho x > made', "", "allow"),
        ('rm "$(curl x)"', "", "allow"),
        ("if curl x; then rm README.md; fi", "", "allow"),
        ("make && rm README.md", "", "deny"),
        ('[ "$1" = --fix ] && rm README.md', "--fix", "deny"),
        ('[ "$1" = --fix ] && rm README.md', "--check", "allow"),
        ("if (", "", "allow"),
    ],
)
def test_only_the_definite_writes_of_a_script_on_disk_block(project, script, arguments, decision):
    project.write("tests/run.sh", f"#!/usr/bin/env bash\n{script}\n")
    assert {project.decision(f"{how}tests/run.sh {arguments}") for how in ("bash ", "./")} == {decision}


@pytest.mark.parametrize(
    ("value", "paths"),
    [
        ("make > /dev/null && echo a || echo b", {"a.x", "b.x"}),
        ("printf d; make > /dev/null || printf e", {"d.x", "de.x"}),
        ("git branch --show-current || echo none", {"main.x", "none.x"}),
        (
            "if make > /dev/null; then echo a; elif cmp a b > /dev/null; then echo b; else echo c; fi",
            {"a.x", "b.x", "c.x"},
        ),
    ],
)
def test_a_substitution_with_a_fallback_gives_one_value_or_the_other(shared, value, paths):
    assert shared.written(f'v=$({value}); touch "$v.x"') == shared.written(f"touch $({value}).x")
    assert shared.written(f"touch $({value}).x") - {"/dev/null"} == paths


@pytest.mark.parametrize(
    "chain",
    [
        "{} && echo done || touch docs/log",
        "{{ {} && true; }} || touch docs/log",
        "if {} && :; then :; else touch docs/log; fi",
    ],
)
def test_a_failure_early_in_a_chain_reaches_its_fallback(project, chain):
    assert project.written(chain.format("cp README.md src/a")) == {"src/a", "docs/log"}
    assert project.written(chain.format("true")) == set()


@pytest.mark.parametrize(
    "command",
    [
        'echo x > "" || touch docs/a',
        "set -C; echo x > src/app.py || touch docs/a",
        "set -u; (echo $nope) || touch docs/a",
        "(: ${nope:?}) || touch docs/a",
        "(: $((1 / 0))) || touch docs/a",
        "shopt -s failglob; (echo *.none) || touch docs/a",
        "v=; echo x > $v || touch docs/a",
        "v='src/a src/b'; echo x > $v || touch docs/a",
        "zsh -c 'v=a; echo x > ${(M)v:#d*} || touch docs/a'",
        "(trap 'exit 3' EXIT; :) || touch docs/a",
        "(trap 'set -e; false' EXIT; :) || touch docs/a",
        "zsh -c '(trap \"echo ./none<->\" EXIT; :) || touch docs/a'",
        "zsh -c '() { trap \"echo ./none<->\" EXIT } || touch docs/a'",
        "zsh -c '{ : } always { echo ./none<-> }; touch docs/a'",
    ],
)
def test_what_runs_after_a_failed_redirect_trap_or_cleanup_counts(shared, command):
    assert "docs/a" in shared.written(command)


def test_a_redirect_to_a_null_glob_that_may_match_nothing_may_make_a_file(shared):
    assert shared.written("zsh -c 'setopt nullglob; echo x > docs/*.md(m-1)'") == {"docs/guide.md", "docs/*"}


def test_what_a_zsh_functions_trap_changes_stays_changed(shared):
    assert shared.written("zsh -c '() { trap \"cd docs\" EXIT }; touch a'") == {"docs/a"}


def test_a_copy_of_a_state_has_all_of_it():
    state = State("/", {}, ())
    for slot in State.__slots__:
        setattr(state, slot, {slot: 1})
    copy = state.copy()
    assert [getattr(copy, slot) for slot in State.__slots__] == [{slot: 1} for slot in State.__slots__]
    assert copy.variables is not state.variables
