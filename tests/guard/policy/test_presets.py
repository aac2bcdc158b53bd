import pytest

from guard.clients.registry import CLIENTS
from guard.policy import presets
from guard.policy.boundary import Boundary
from guard.policy.model import Policy
from tests.guard.policy.rulings import assert_rulings, pinned_to, ruling_on

ALL = f"presets = {list(presets.NAMES)}\n"
THERE = """
    .env src/.env app/.env .env.example certs/a.pem migrations/001.sql app/migrations/0001.py app/migrations/__init__.py
    db/migrations/meta/_journal.json tests/migrations/test_a.py src/migration/17-Init.ts .github/workflows/a.key
    """


@pytest.fixture
def under(project):
    for name in THERE.split():
        project.write(name)
    project.write(".gitignore", "*.db\n/data/\ndist/\nenv/\n")
    return lambda text, pins=None: Boundary(Policy(str(project.root), text.encode()), str(project.root), pins)


def test_what_steers_ci_git_and_agents_is_closed(under):
    boundary = under(ALL + 'allow = ["**"]')
    closed = ".github/actions/a/action.yml .github/CODEOWNERS .mcp.json .claude/hooks/a.sh .husky/pre-commit .git/HEAD"
    frozen = ".env certs/a.pem migrations/001.sql app/migrations/0001.py src/migration/17-Init.ts"
    new = ".env.local certs/b.pem migrations/002.sql"
    others = ".env.example app/migrations/__init__.py db/migrations/meta/_journal.json .claude/commands/a.md CLAUDE.md"
    others += " tests/migrations/test_a.py"
    assert_rulings(boundary, f"{new} {others}", f"{closed} {frozen} lefthook.yml id_rsa")
    assert ruling_on(boundary, ".mcp.json").reason == "excluded by `!.mcp.json` (preset agents)"


@pytest.mark.parametrize(
    ("lines", "allowed", "refused"),
    [
        ('allow = ["**", "/.github/workflows/a.yml"]', ".github/workflows/a.yml", ".github/workflows/b.yml .env"),
        ('allow = ["**", "/.github/workflows/"]', ".github/workflows/a.yml", ".github/workflows/a.key"),
        ('allow = ["**", "/.github/", "/.env"]', ".github/workflows/a.yml .env", "src/.env CODEOWNERS"),
        ('allow = ["**"]\nfrozen = ["!/migrations/"]', "migrations/001.sql", "app/migrations/0001.py"),
        (
            'allow = ["/src/", "/migrations/"]',
            "migrations/2.sql",
            "src/.env src/id_rsa migrations/001.sql .env.example",
        ),
        ('allow = ["/.github/workflows/", "/src/"]', ".github/workflows/a.yml", "src/CODEOWNERS .husky/_/h"),
    ],
)
def test_the_policy_reopens_only_what_it_names(under, lines, allowed, refused):
    assert_rulings(under(ALL + lines), allowed, refused)


def test_what_a_package_ships_is_not_the_projects(project):
    shipped = ".husky/pre-commit .github/CODEOWNERS .mcp.json .claude/settings.local.json .writeguard.toml"
    for name in shipped.split():
        project.write(f"node_modules/a/{name}")
    project.write(".gitignore", "dist/\n")
    project.write(".writeguard.toml", ALL + 'allow = ["**"]')
    assert project.refused("rm -rf node_modules") == set()
    assert_rulings(project.boundary(), "dist/a/.mcp.json", "dist/.claude/settings.json .husky/node_modules/a/.mcp.json")


def test_a_formatter_passes_ci_but_not_a_frozen_migration(project, under):
    boundary = under(ALL + 'allow = ["**"]')
    paths = (".github/workflows/a.yml", "app/migrations/0001.py")
    assert [boundary.rule_for_formatter(f"{project.root}/{path}").is_allowed for path in paths] == [True, False]


def test_a_policy_without_presets_keeps_its_meaning(under):
    assert_rulings(under('allow = ["**"]'), ".env .mcp.json CODEOWNERS migrations/001.sql")


def test_the_output_preset_opens_a_pin_but_no_exclusion_and_no_secret(project, under):
    project.sh("mkdir env; touch env/prod.yml; python -m venv --without-pip tools; echo '*' > tools/.gitignore")
    boundary = under(ALL + 'allow = ["**", "!/data/"]', pinned_to("tests"))
    assert_rulings(boundary, "dev.db dist/a.js dist/a.pem tools/bin/ruff", "data/a.db env/prod.yml build/a secrets.db")


def test_every_clients_settings_may_be_formatted():
    folders = {f"/{name.partition('/')[0]}" for client in CLIENTS for name in client.project_settings}
    assert folders <= set(presets.patterns("agents", "formatted"))
