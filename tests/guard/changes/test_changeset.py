import pytest

from tests.guard.changes.talk import user
from tests.project import CHECKOUT


def diff(project, *arguments):
    done = project.cli("diff", *arguments)
    return done.returncode, [line.split()[0] for line in done.stdout.splitlines() if line.startswith("  ")]


def test_the_work_tree_and_the_index(project):
    assert diff(project) == (1, ["docs/guide.md", "notes.txt"])
    project.sh("git add src")
    assert diff(project, "--staged") == (0, [])
    project.sh("git mv README.md src/; git mv tests/test_app.py archive/")
    assert diff(project, "--staged") == (1, ["README.md", "archive/test_app.py"])


def test_a_range_is_judged_by_the_policy_at_its_base(project):
    assert [diff(project, span) for span in ("main..feature", "legacy...feature", "main..legacy")] == [
        (0, []),
        (0, []),
        (1, ["README.md"]),
    ]
    project.sh("git checkout -qb wide; echo 'allow = [\"**\"]' > .writeguard.toml; git commit -qam wide")
    assert diff(project, "main") == (1, [".writeguard.toml", "docs/guide.md"])


def test_errors(project):
    assert diff(project, "nothing..main")[0] == project.cli("diff", cwd="../home").returncode == 2


def test_through_the_real_pre_commit_tool(project, package_source, installer_settings):
    assert (package_source / ".pre-commit-hooks.yaml").read_text() == (CHECKOUT / ".pre-commit-hooks.yaml").read_text()
    revision = project.sh("git rev-parse HEAD", cwd=package_source).strip()
    project.write(
        ".pre-commit-config.yaml",
        f"repos:\n- repo: {package_source}\n  rev: {revision}\n  hooks:\n  - id: writeguard\n",
    )
    project.sh("git add -A; git commit -qm configured; pre-commit install --install-hooks", **installer_settings)
    assert project.run("sh", "-c", "echo x >> src/app.py; git commit -qam fine").returncode == 0
    for change in ("echo x >> README.md", "git checkout -q README.md; git rm -q config.json"):
        refused = project.run("sh", "-c", f"{change}; git commit -qam stray")
        assert refused.returncode == 1 and "1 change outside the scope" in refused.stderr
    assert project.bash("git commit --no-verify -m stray").returncode == 2


def check(project, *arguments, cwd="."):
    done = user(project, "diff", *arguments, cwd=cwd)
    return done.status, [line.split()[0] for line in done.text.splitlines() if line.startswith("  ")]


def test_the_range_that_adds_the_first_policy_is_judged_by_it(project):
    project.sh("git stash -qu; git rm -q --cached .writeguard.toml; git commit -qm none; git checkout -qb adopt")
    assert check(project, "main")[0] == 2
    project.write(".claude/settings.json", "{}")
    project.sh("echo x >> src/app.py; git add -A; git commit -qm adopt")
    done = user(project, "diff", "main..HEAD")
    assert done.status == 0 and "adds the first .writeguard.toml" in done.text
    project.sh("echo x >> README.md; git commit -qam stray")
    assert check(project, "main..HEAD") == (1, ["README.md"])


@pytest.fixture
def workspace_project(project):
    project.set_policy('[scopes.docs]\nallow = ["/docs/"]', base='allow = ["/packages/", "/package-lock.json"]\n')
    project.write("package.json", '{"workspaces": ["packages/*"]}')
    for name in ("web", "api"):
        project.write(f"packages/{name}/package.json", f'{{"name": "@x/{name}"}}')
    project.sh("git add -A; git commit -qm packages; git checkout -qb task")
    return project


def test_a_scope_a_path_or_a_package_holds_the_work_tree_the_index_and_a_range(workspace_project):
    project = workspace_project
    project.sh("touch packages/web/a packages/api/a docs/a package-lock.json")
    for arguments, next_step in (([], "git add -A"), (["--staged"], "git commit -qm task"), (["main.."], "true")):
        for name in ("@x/web", "packages/web", str(project.root / "packages/web")):
            assert check(project, *arguments, "--scope", name) == (1, ["docs/a", "packages/api/a"])
        assert check(project, *arguments, "--scope", "@x/web,docs", "--scope", "./api", cwd="packages") == (0, [])
        project.sh(next_step)
    assert "Nearest: @x/web" in user(project, "diff", "main..", "--scope", "@x/wbe").text
    assert check(project, "main..", "--scope", "")[0] == 2


def test_a_comma_in_a_path_separates_nothing(project):
    project.sh("git stash -qu; mkdir src/a,b; touch src/a,b/new src/new tests/new")
    assert check(project, "--scope", "src/a,b") == (1, ["src/new", "tests/new"])
    assert check(project, "--scope", "src, tests") == (0, [])


@pytest.mark.parametrize(
    ("script", "name", "refused"),
    [
        ("rm -r packages/web", "@x/web", []),
        ("rm -r packages/web", "packages/web", []),
        ("""mkdir packages/new; echo '{"name": "new"}' > packages/new/package.json""", "new", []),
        ("mv packages/web/package.json packages/api/", "@x/web", ["packages/api/package.json"]),
    ],
)
def test_a_package_is_named_as_at_the_base(workspace_project, script, name, refused):
    workspace_project.sh(f"{script}; git add -A")
    assert check(workspace_project, "--staged", "--scope", name)[1] == refused
    workspace_project.sh("git commit -qm task; git checkout -q main")
    assert check(workspace_project, "main..task", "--scope", name) == (1 if refused else 0, refused)


def test_a_failing_git_is_an_error_and_not_a_clean_bill(project):
    project.write(".git/index", "damaged")
    done = user(project, "diff")
    assert done.status == check(project, "--staged")[0] == 2 and "git failed" in done.text


def test_a_frozen_file_is_one_that_the_base_has(project):
    project.set_policy('frozen = ["/tests/"]')
    project.sh("git commit -qam frozen; rm notes.txt; git checkout -qb task; touch tests/new.py; git add tests")
    assert check(project) == (0, [])
    project.sh("git commit -qm new; echo x >> tests/new.py; git rm -q tests/test_app.py")
    assert check(project) == (1, ["tests/new.py", "tests/test_app.py"])
    project.sh("git commit -qam gutted")
    assert check(project, "main..task") == (1, ["tests/test_app.py"])
