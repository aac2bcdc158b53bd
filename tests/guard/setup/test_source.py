"""The command that a colleague is given."""

import json
from types import SimpleNamespace

import pytest

from guard.setup import source
from tests.guard.setup.commands import run

GIT = {"vcs": "git", "commit_id": "0" * 40}


@pytest.fixture
def installed_from(monkeypatch):
    def pretend(origin):
        distribution = SimpleNamespace(read_text=lambda name: origin and json.dumps(origin))
        monkeypatch.setattr(source.metadata, "distribution", lambda name: distribution)

    return pretend


@pytest.mark.parametrize(
    ("origin", "expected"),
    [
        ({"url": "https://me:token@example.com/t/wg.git", "vcs_info": GIT}, "git+https://example.com/t/wg.git"),
        (
            {"url": "ssh://git@example.com/t/wg", "vcs_info": GIT | {"requested_revision": "v0.3.0"}},
            "git+ssh://git@example.com/t/wg@v0.3.0",
        ),
        ({"url": "https://example.com/wg.whl", "archive_info": {}}, "https://example.com/wg.whl"),
        ({"url": "https://example.com/wg.whl?signature=1", "archive_info": {}}, ""),
        ({"url": "file:///home/me/wg.whl", "archive_info": {}}, ""),
        ({"url": "https://example.com/Zx81kQ0pLm3vT7ab/team/wg.whl", "archive_info": {}}, ""),
        ({"url": "https://me:a/b@example.com/wg.git", "vcs_info": GIT}, ""),
        (None, ""),
    ],
)
def test_the_source_holds_no_credential_and_no_private_path(installed_from, origin, expected):
    installed_from(origin)
    assert source.own_source() == expected


@pytest.mark.parametrize(
    ("remote", "expected"),
    [
        ("git@example.com:t/wg.git", "git+ssh://git@example.com/t/wg.git"),
        ("ssh://me@example.com:2222/wg", "git+ssh://example.com:2222/wg"),
        ("https://token@example.com/wg", "git+https://example.com/wg"),
        ("/home/me/wg", ""),
    ],
)
def test_a_copy_from_a_clone_names_its_remote(project, installed_from, remote, expected):
    project.sh(f"git remote add origin {remote}")
    installed_from({"url": project.root.as_uri(), "dir_info": {}})
    assert source.own_source() == expected
    installed_from({"url": (project.root / "src").as_uri(), "dir_info": {}})
    assert source.own_source() == ""


def test_the_teams_settings_keep_the_source_that_was_given(project, installed_from):
    installed_from(None)
    assert "--shared --source URL" in run(project, "install", "--shared").text
    for start in ("git+https://me:pw@", "https://me:p/w@", "git+https://git@pw@", "me:pw@"):
        assert "credential" in run(project, "install", "--shared", "--source", f"{start}example.com/wg").text
    assert source.checked("git+ssh://git@example.com:22/wg@v1") and source.checked("git+https://example.com:8443/wg@v1")
    run(project, "install", "--shared", "--source", "git+https://example.com/wg")
    installed_from({"url": "https://example.com/other", "vcs_info": GIT})
    run(project, "install", "--shared")
    assert "pipx install git+https://example.com/wg and" in project.read(".claude/settings.json")
