"""Code that a shell runs without being told to on the spot. The real shell says whether `new` is written."""

import shutil

import pytest

from guard.fuzz.example import Example
from guard.fuzz.oracle import EXACT, judge_example
from guard.fuzz.sandbox import Sandbox, can_jail
from tests.needs import need

LATE = "x='a[$(touch new)]'; "
RC = "echo 'touch new' > rc; "
WRITING = [
    LATE + "RANDOM=$x",
    LATE + "OPTIND=$x",
    "RANDOM=1; [ $RANDOM = 1 ] || touch new",
    "a=(1); x='($(touch new))'; declare a=$x",
    "a=(1); declare a='(x) y'; [ \"$a\" = x ] || touch new",
    "sleep 0 & wait -n -p 'a[$(touch new)]'",
    "mapfile -C 'touch new #' -c 1 a <<< x",
    "compgen -W '$(touch new)' x",
    "f() { touch new; }; compgen -F f x",
    "set -x; PS4='$(touch new)'; :",
    RC + "BASH_ENV=rc bash -c :",
    RC + "bash --rcfile rc -ic :",
    RC + "ENV=rc sh -ic :",
    "echo 'touch new' > .zshenv; ZDOTDIR=. zsh -c :",
    "BASH_ENV='$(touch new)' bash -c :",
    "echo 'v=new' > rc; BASH_ENV=rc bash -c 'touch $v'",
    "PS1='$(touch new)' bash --norc -i < /dev/null",
    "echo 'PROMPT_COMMAND=\"touch new\"' | HISTFILE= bash --norc -i",
    "printf 'SAVEHIST=5\\nfc -W new\\n' | zsh -fi",
    "v=new; f() { local -I v; touch $v; }; f",
    "shopt -s localvar_inherit; v=new; f() { local v; touch $v; }; f",
]
HARMLESS = [
    LATE + "SECONDS=$x",
    "x='($(touch new))'; declare a=$x",
    "a=(1); f() { local a='($(touch new))'; }; f",
    "PS4='$(touch new)'; :",
    RC + "BASH_ENV=rc sh -c :",
    RC + "bash --rcfile rc -c :",
    "echo 'touch new' > .zshenv; ZDOTDIR=. zsh -fc :",
    "PS1='$(touch new)' bash --norc -ic :",
    "zsh -fc 'SAVEHIST=5; print -s x; fc -W new'",
]


@pytest.mark.parametrize("command", WRITING + HARMLESS)
def test_it_is_predicted_exactly(tmp_path, command):
    need(can_jail() and shutil.which("zsh"), "bubblewrap and zsh")
    outcome = judge_example(Example(command), Sandbox(str(tmp_path), is_jailed=True))
    assert (outcome.kind, "new" in outcome.changed) == (EXACT, command in WRITING)


@pytest.mark.parametrize("setting", ["set +B", "set -k", "shopt -s xpg_echo", "bash -O cdable_vars -c :"])
def test_an_option_that_is_not_followed_is_opaque(shared, setting):
    assert shared.judge(setting).opaque
    assert not shared.judge("set -B +k; shopt -u xpg_echo").opaque


@pytest.mark.parametrize("renaming", ["hash -p /bin/rm ls", "BASH_CMDS[ls]=/bin/rm", "zsh -c 'hash ls=/bin/rm'"])
def test_a_name_for_another_program_is_opaque(shared, renaming):
    assert shared.judge(f"{renaming}; ls README.md").opaque
    assert not shared.judge("hash -r; hash ls; ls README.md").opaque


@pytest.mark.parametrize("command", ["unset SECONDS; SECONDS=../x; touch $SECONDS", "sh -c 'RANDOM=x; touch $RANDOM'"])
def test_a_counter_may_keep_the_text_that_it_is_given(shared, command):
    assert shared.judge(command).unresolved
    assert not shared.judge("RANDOM=$$; touch src/$RANDOM").unresolved


def test_a_path_with_many_climbs_is_still_resolved(shared):
    assert shared.written("touch " + "docs/../" * 400 + "README.md") == {"README.md"}
