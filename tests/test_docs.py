import re
import runpy
import sys
import tomllib

import pytest

from guard.policy.model import Policy
from parsers import limits
from tests.project import CHECKOUT

DOCS = CHECKOUT / "docs"


def test_the_table_of_programs_is_current():
    assert runpy.run_path(str(DOCS / "update_programs.py"))["updated_page"]() == (DOCS / "programs.md").read_text()


def test_each_limit_is_stated():
    page = (DOCS / "understood.md").read_text()
    stated = [limit for limit in vars(limits).values() if isinstance(limit, limits.Limit)]
    assert (
        stated
        and [limit.name for limit in stated if f"| {limit.name} | {limit.most:,} {limit.unit} |" not in page] == []
    )


def test_the_example_policies_load(project):
    blocks = re.findall(r"(?s)```toml\n(.*?)```", (DOCS / "policy.md").read_text() + (DOCS / "scopes.md").read_text())
    policies = [
        Policy(str(project.root), (text if "allow" in tomllib.loads(text) else f"allow = []\n{text}").encode())
        for text in blocks
    ]
    assert len({policy.hash for policy in policies}) == len(blocks) >= 4


def test_the_readme_shows_the_real_verdict_and_the_test_command_of_ci(project):
    readme = (CHECKOUT / "README.md").read_text()
    done = project.run(sys.executable, "fixtures/example/verdicts.py", cwd=CHECKOUT)
    assert done.returncode == 0 and "writeguard blocked" in done.stdout and done.stdout in readme
    assert next(line for line in readme.splitlines() if "bin/pytest" in line) in (CHECKOUT / ".ci/run").read_text()


@pytest.mark.skipif(sys.platform != "linux", reason="one step needs the exact fence")
def test_each_step_of_the_tutorial_ends_as_it_says(project):
    lines = "".join(re.findall(r"(?s)```sh\n(.*?)```", (DOCS / "tutorial.md").read_text())).splitlines()
    script = "".join(f"{line}\necho status $?\n" for line in lines)
    output = project.run("bash", "-c", script, cwd="..").stdout
    expected = [str(int("# blocked" in line or "# fails" in line)) for line in lines]
    assert re.findall(r"status (\d+)\n", output) == expected, output
    assert output.endswith('print("hello")\n# my idea\n# Guide\nstatus 0\n')


def test_every_file_and_heading_that_a_page_names_exists():
    missing = []
    for page in (*CHECKOUT.glob("*.md"), *DOCS.glob("*.md")):
        text = page.read_text()
        files = re.findall(r"`((?:guard|parsers|fixtures|benchmarks)/[a-z_/.-]*)`", text)
        missing += [(page.name, name) for name in files if not (CHECKOUT / name).exists()]
        for name, heading in re.findall(r"\]\(([\w./-]*)#?([\w-]*)\)", text):
            target = page.parent / name if name else page
            if not target.exists() or (heading and heading not in anchors_in(target)):
                missing.append((page.name, f"{name}#{heading}"))
    assert missing == []


def anchors_in(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text())
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
