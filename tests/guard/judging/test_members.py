"""Folders that cannot be judged as a whole."""

import pytest

from guard.judging import members

NAMES = ["a.py", "b.lock", "deep/.env", "deep/er/c.py", "gen/d.py", "deep/gen/e.txt", "_f/g", "caf\u00e9/h", "x/y/z/i"]


@pytest.mark.parametrize(
    "policy",
    [
        'allow = ["/src/"]\nprotect = [".env"]',
        'allow = ["/src/", "!*.lock", "!gen/", "/src/big/gen/"]',
        'allow = ["**", "!/src/big/x/*/z/", "!**/er/**"]',
        'allow = ["*.py", "/src/big/deep/"]',
        'allow = ["/src/big/[!_]*"]',
        'allow = ["/src/", "!cafe\u0301/", "!/src/big/deep/*", "/src/big/deep/er/"]',
        'allow = ["/src/", "!**/er/[a-c]*", "!**/d*/gen/", "!**/caf?/h"]',
        'allow = ["/src/", "!/src/big/x/**/"]',
        'allow = ["/src/", "!/*/*/*/*/*/i", "!/s*/big/a.py"]',
        'allow = ["/src/", "!/src/big/[!A-Z]*/.env"]',
        'allow = ["/src/", "!/src/big/deep/er/[!A-Z]*"]',
        'allow = ["/src/", "!gen/ "]',
        'allow = []\ngenerated = ["big/", "!*.lock"]',
    ],
)
def test_the_sieve_finds_what_judging_each_file_finds(project, monkeypatch, policy):
    project.set_policy("", policy)
    project.write(".gitignore", "big/\n")
    paths = [project.write(f"src/big/{name}") for name in NAMES]
    project.sh("git add -f src/big/gen/d.py")
    boundary = project.boundary()
    expected = {str(path) for path in paths if not boundary.rule(str(path)).is_allowed}
    monkeypatch.setattr(members, "MOST_LISTED", 0)
    refused = {finding.write.path for finding in project.judge("rm -r src/big").refused if not finding.write.is_folder}
    assert refused == expected != set()


def test_folders_that_no_rule_reaches_are_not_listed(project, monkeypatch):
    from parsers.machine import Machine

    project.write("src/many/a/b.py")
    listed, entries = [], Machine.entries
    monkeypatch.setattr(members, "MOST_LISTED", 0)
    monkeypatch.setattr(Machine, "entries", lambda self, folder: listed.append(folder) or entries(self, folder))
    assert project.refused("chmod -R u+w src") == {"src/vendor", "src/vendor/lib.py"}
    assert f"{project.root}/src/vendor" in listed and f"{project.root}/src/many/a" not in listed


def test_a_name_is_judged_only_in_the_folders_that_its_rule_names(project, monkeypatch):
    project.set_policy("", 'allow = ["/src/", "!**/migration/[0-9]*", "!/[0-9]*"]')
    for name in ("1.py", "2/3.py", "2/migration/4.py", "2/migration/a.py"):
        project.write(f"src/big/{name}")
    judged, ruling = [], members._ruling
    monkeypatch.setattr(members, "MOST_LISTED", 0)
    monkeypatch.setattr(members, "_ruling", lambda *arguments: judged.append(arguments[2]) or ruling(*arguments))
    assert project.refused("rm -r src/big") == {"src/big/2/migration/4.py"}
    assert [path.partition("/big/2/")[2] for path in judged if "/big/2/" in path] == ["migration/4.py"]


def test_a_protected_file_behind_many_refusals_still_blocks_in_warn_mode(project, monkeypatch):
    project.set_policy('mode = "warn"\nprotect = [".env"]')
    project.write("docs/a/b/.env")
    monkeypatch.setattr(members, "MOST_REFUSALS", 1)
    assert "docs/a/b/.env" in project.refused("rm -r docs")


def test_a_name_that_is_excluded_everywhere_stops_unknown_names_only_where_it_exists(project):
    project.set_policy("", 'allow = ["**", "!*.pem", "!/archive/"]')
    project.write("docs/certs/a.pem")
    commands = ["curl x | tar x -C tests", "curl x | tar x -C docs", "curl x | tar x", "touch tests/$$.pem"]
    assert list(map(project.refused, commands)) == [set(), {"docs/certs/a.pem"}, {"**"}, {"tests/*.pem"}]


def test_so_it_is_with_an_unknown_name_in_a_folder_that_is_removed_or_copied(project):
    project.set_policy("", 'allow = ["**", "!*.pem", "!/archive/"]')
    project.write("docs/certs/a.pem")

    def refused(step):
        return project.refused(f"mkdir out; touch out/$(whoami); {step}")

    assert refused("rm -r out") == refused("cp -r out new") == set()
    assert refused("cp -r out archive/new") >= {"archive/new/*"}
    assert refused("cp -r out/. docs/certs") == {"docs/certs/a.pem"}
