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
