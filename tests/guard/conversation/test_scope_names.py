"""Pins by pattern, with exclusions, to a new file, and to nothing."""

import pytest

from guard.conversation.scope_names import UnknownScope, pin_named
from guard.policy.boundary import Boundary
from guard.policy.model import Policy
from guard.policy.pin import Pins

POLICY = b'allow = ["/shared/"]\n[scopes.code]\nallow = ["/src/"]\n[scopes.rest]\nallow = ["**", "!/src/"]'
PATHS = "README.md docs/guide.md docs/new.md src/app.py src/vendor/lib.py shared/a"


def boundary(project, words, cwd="."):
    policy, folder = Policy(str(project.root), POLICY), str(project.root / cwd)
    return Boundary(policy, folder, Pins([pin_named(policy, folder, words.split(","), "it")]))


@pytest.mark.parametrize(
    ("words", "writable"),
    [
        ("*.md", "README.md docs/guide.md docs/new.md"),
        ("/*.md", "README.md"),
        ("**/guide.md,src/*.py", "docs/guide.md src/app.py"),
        ("src/**/*.py", "src/app.py src/vendor/lib.py"),
        ("docs/new.md", "docs/new.md"),
        ("src,!src/vendor", "src/app.py"),
        ("!src/vendor,src", "src/app.py"),
        ("!src,!*.md", "shared/a"),
        ("docs,src/vendor,!src,!docs/guide.md", "docs/new.md src/vendor/lib.py"),
        ("code,!src/vendor", "src/app.py shared/a"),
        ("none", ""),
    ],
)
def test_what_a_pin_leaves_writable(shared, words, writable):
    pinned = boundary(shared, words)
    assert [path for path in PATHS.split() if pinned.rule(f"{shared.root}/{path}").is_allowed] == writable.split()


@pytest.mark.parametrize(
    ("words", "hint"),
    [
        ("vendor", "Nearest: src/vendor."),
        ("app.py", "Nearest: src/app.py"),
        ("docs/gudie.md", "Nearest: docs/guide.md. For a new one, write ./docs/gudie.md"),
        ("dcos/new.md", "Nearest: docs/new.md"),
        ("dcos/*.md", "Nearest: docs/*.md"),
        ("**/gudie.md", "Nearest: **/guide.md"),
        ("dcos/", "Nearest: docs"),
        ("./dcos", "Nearest: docs"),
        ("readme.md", "Nearest: README.md"),
        ("src,!src/vendr", "Nearest: src/vendor"),
        ("src,!src/new.py", "no scope"),
        ("../other/*.py", "outside the project"),
        ("src/[z-a].py", "bad pattern"),
        ("none,src", "no scope"),
    ],
)
def test_a_slip_is_refused(shared, words, hint):
    with pytest.raises(UnknownScope) as refusal:
        boundary(shared, words)
    assert hint in str(refusal.value)


@pytest.mark.parametrize(
    ("word", "cwd", "label"),
    [
        ("./docs/gudie.md", ".", "docs/gudie.md"),
        ("archive/pentest-2026-04.md", ".", "archive/pentest-2026-04.md"),
        ("website/", ".", "website"),
        ("./Makefile", "src", "src/Makefile"),
        ("vendor/new.py", "src", "src/vendor/new.py"),
    ],
)
def test_a_new_path(shared, word, cwd, label):
    assert boundary(shared, word, cwd).pinned == [label]
