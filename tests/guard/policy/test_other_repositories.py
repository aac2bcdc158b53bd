import time

import pytest

from guard.policy.boundary import Boundary
from guard.policy.model import load_policy, policy_of_conversation
from guard.policy.pin import Pins
from guard.state.beginnings import note_beginning
from tests.guard.policy.rulings import assert_rulings, ruling_on

THEIRS = 'allow = ["**", "!.env", "!/.git/"]\n'
CLOSED = "../other/.env ../other/.writeguard.toml ../other/.git/hooks/pre-commit ../other/.claude/settings.json"


@pytest.fixture
def sibling(project):
    project.write("../other/.writeguard.toml", THEIRS)
    project.write("../other/.env")
    project.set_policy('outside = ["../other/"]\n')
    return project


def started_in(folder, cwd):
    return Boundary(policy_of_conversation("s", str(folder), str(cwd)), str(cwd))


def test_outside_opens_a_sibling_as_far_as_its_own_policy_does(sibling):
    boundary = sibling.boundary()
    assert_rulings(boundary, "../other/main.py ../other/new/a", f"{CLOSED} ../other/.git/index")
    assert_rulings(boundary, "../other/.git/index", "../other/.git/hooks/a", programs=["git"])
    assert ruling_on(boundary, "../other/.env").reason.endswith(f"under the policy of {sibling.base}/other")
    assert sibling.decision("rm -rf ../other") == "deny"


def test_the_other_policys_mode_holds(sibling):
    sibling.set_policy('mode = "warn"\n')
    assert [sibling.decision(f"touch ../other/{name}") for name in (".env", "main.py")] == ["deny", "warn"]


def test_a_grant_opens_what_the_other_policy_excludes_but_not_what_it_protects(sibling):
    assert sibling.cli("grant", "../other/").returncode == 0
    assert_rulings(sibling.boundary(), "../other/.env", "../other/.writeguard.toml")


def test_a_nested_repositorys_policy_holds_but_not_a_throw_away_clones(project, tmp_path):
    for folder in (project.root / "src/inner", tmp_path):
        project.write(f"{folder}/.writeguard.toml", THEIRS)
        project.sh("git init -q", cwd=folder)
    assert_rulings(project.boundary(), "src/inner/a src/.env", "src/inner/.env")
    assert project.boundary().rule(f"{tmp_path}/.env").is_allowed


def test_a_client_started_in_the_parent_is_held_by_each_repositorys_policy(sibling):
    above = started_in(sibling.base, sibling.base)
    assert above.policy.is_open
    assert_rulings(above, "notes.md home/.bashrc repo/src/a other/main.py", "repo/README.md other/.env")
    assert not above.rule(f"{sibling.base}/\U0010fff1").is_allowed
    within = started_in(sibling.base, sibling.root / "src")
    assert within.policy.is_visited
    assert_rulings(within, "src/a ../notes.md", f"README.md {CLOSED}")


def test_a_guarded_clone_may_go_only_if_it_is_new_and_a_mere_copy(project):
    project.sh("git add -A; git commit -qm policy --allow-empty; git clone -q . src/old; sleep 0.02")
    note_beginning("s", time.time())
    names = ["clean", "edited", "committed", "ignored"]
    project.sh(f"sleep 0.02; for name in {' '.join(names)}; do git clone -q . src/$name; done; cp -a src/old src/copy")
    project.sh("mkdir -p src/clean/node_modules/a; touch src/clean/node_modules/a/b; echo x >> src/edited/README.md")
    project.sh("git -C src/committed commit -qm mine --allow-empty")
    project.sh("cd src/ignored; echo a > .git/info/exclude; touch a")
    project.sh("sed -i -E 's/ [0-9]{10} / 1000000000 /' src/copy/.git/logs/HEAD")  # cloned long ago
    boundary = Boundary(load_policy(str(project.root)), str(project.root), Pins((), "s"))
    refused = "src/old/ src/copy/ src/edited/ src/committed/ src/ignored/ src/clean/.writeguard.toml"
    assert_rulings(boundary, "src/clean/", refused, programs=["rm"])


def test_gits_own_writes_in_a_repository(project, tmp_path):
    project.sh(
        f"git worktree add -q ../tree feature; for f in src/mine docs/theirs {tmp_path}; do git init -q $f; done"
    )

    def is_open(folder):
        return project.boundary().rule_for_repository(str((project.root / folder).resolve())).is_allowed

    assert all(map(is_open, (".", "docs", "../tree", "src/mine", tmp_path)))
    assert not any(map(is_open, ("../other", "docs/theirs")))
    project.set_policy('outside = ["../other/"]\n')
    assert is_open("../other")


def test_a_worktrees_pointer_is_protected_and_its_linked_packages_are_open(project):
    project.write(".writeguard.toml", 'allow = ["**"]\n')
    project.sh("mkdir node_modules; git worktree add -q ../tree feature; ln -s $PWD/node_modules $PWD/docs ../tree/src")
    assert_rulings(project.boundary("../tree"), refused=".git ../repo/node_modules/.vite/a")
    project.sh("ln -s $PWD/node_modules ../tree; rm -r ../tree/docs; ln -s $PWD/docs ../tree")
    assert_rulings(project.boundary("../tree"), "../repo/node_modules/.vite/a", "../repo/docs/guide.md")
