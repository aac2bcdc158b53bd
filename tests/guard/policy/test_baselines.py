import pytest

from guard.policy import NoPolicy, PolicyError
from guard.policy.boundary import Boundary
from guard.policy.model import policy_of_conversation, root_of_conversation
from guard.policy.pin import Pins
from tests.guard.policy.rulings import assert_rulings, ruling_on

PERSON, ORGANISATION = "../home/.config/writeguard/policy.toml", "../etc/policy.toml"


@pytest.fixture(autouse=True)
def _organisation_folder(project, monkeypatch):
    monkeypatch.setattr("guard.policy.ORGANISATION_FOLDER", f"{project.base}/etc")


@pytest.mark.parametrize("baseline", [PERSON, ORGANISATION])
def test_a_project_cannot_reopen_what_a_baseline_closes(project, baseline):
    lines = 'allow = ["!/out/", "/out/docs/"]\nprotect = ["*.tf", "!test.tf"]\nfrozen = "/tests/"\noutside = "!/tmp/a"'
    project.write(baseline, lines)
    project.write(".gitignore", "/out/\n")
    reopening = """
        allow = ["**", "/out/", "!/out/docs/b"]
        protect = "!*.tf"
        frozen = "!/tests/"
        generated = "/out/"
        formatted = "**"
        outside = "/tmp/a"
        mode = "warn"
        """
    project.set_policy(reopening, base="")
    boundary = project.boundary()
    assert_rulings(boundary, "out/docs/a test.tf", f"out/a out/.coverage main.tf tests/test_app.py {baseline}")
    assert not boundary.rule("/tmp/a").is_allowed
    assert not boundary.rule_for_formatter(f"{project.root}/out/a").is_allowed
    assert [project.decision(f"touch {path}") for path in ("out/a", "../other/a")] == ["deny", "warn"]
    assert ruling_on(boundary, "out/a").reason.endswith("policy.toml, line 1)")


def test_a_project_cannot_declare_a_known_program_harmless(project):
    project.write(ORGANISATION, 'allow = ["!/docs/"]')
    rows = 'programs.sed.writes = "none"\nprograms.black.writes = "none"\nprograms.ours.writes = "all"'
    project.set_policy(f'allow = ["**"]\n{rows}\nmcp.write_file = []', base="")
    commands = ("sed -i s/a/b/ docs/guide.md", "black docs/a.py", "ours docs/guide.md")
    project.write("docs/a.py")
    assert [project.decision(command) for command in commands] == ["deny"] * 3
    assert project.boundary().policy.mcp_tools == {}


def test_the_harshest_setting_wins(project):
    project.write(PERSON, 'mode = "ask"\nopaque = "allow"\noutside = ["~/notes/"]\nsubagents.max_parallel = 5')
    project.write(ORGANISATION, 'unsaved = "deny"\npause = false\npresets = ["ci"]')
    project.set_policy('mode = "warn"\nunsaved = "warn"\nopaque = "ask"\npause = true\nsubagents.max_parallel = 9')
    policy = project.boundary().policy
    assert (policy.mode, policy.unsaved, policy.opaque, policy.max_parallel) == ("ask", "deny", "ask", 5)
    pins = Pins()
    pins.is_paused = True
    boundary = Boundary(policy, policy.root, pins)
    assert boundary.policy.mode == "ask"
    assert_rulings(boundary, "../home/notes/a", "src/CODEOWNERS")
    assert ruling_on(boundary, "src/CODEOWNERS").reason.endswith(f"(preset ci in {project.base}/etc/policy.toml)")


@pytest.mark.parametrize(
    ("text", "problem"),
    [("\nmod = 1", ":2: unknown key"), ('allow = ["/src/"]', "only close"), ('generated = ["a"]', "project's policy")],
)
def test_a_broken_baseline_is_an_error_with_its_line(project, text, problem):
    path = project.write(ORGANISATION, text)
    with pytest.raises(PolicyError, match=f"{path}.*{problem}"):
        project.boundary()


def test_with_a_baseline_a_repository_without_a_policy_is_guarded_as_after_init(project):
    other = f"{project.base}/other"
    project.write("../other/.env")
    with pytest.raises(NoPolicy):
        root_of_conversation("", other, other)
    project.write(PERSON, "")
    policy = policy_of_conversation("s", other, other)
    assert policy.is_implied
    assert_rulings(Boundary(policy, other), "main.py", ".env .github/workflows/a.yml .writeguard.toml ../home/a")
    assert policy_of_conversation("t", str(project.home), str(project.home)).is_open


def test_a_policy_that_disappears_blocks_even_with_a_baseline(project):
    root = str(project.root)
    project.write(PERSON, "")
    policy_of_conversation("s", root, root)
    project.sh("rm .writeguard.toml")
    with pytest.raises(PolicyError, match="disappeared"):
        policy_of_conversation("s", root, root)
