"""The tests run in a virtual environment that has the guard, and it is first on PATH."""

import sys

import pytest

from tests.project import SCRIPTS


@pytest.fixture
def with_venv(project, monkeypatch):
    monkeypatch.delenv("VIRTUAL_ENV", raising=False)
    monkeypatch.delenv("CONDA_PREFIX", raising=False)
    project.set_policy('mode = "warn"')
    project.write(".venv/pyvenv.cfg")
    project.write(".venv/bin/activate", f'export VIRTUAL_ENV={project.root}/.venv\nPATH="$VIRTUAL_ENV/bin:$PATH"\n')
    for name in ("pip", "python"):
        project.write(f".venv/bin/{name}").chmod(0o755)
        project.write(f"shims/{name}", '#!/bin/sh\nexec manager exec "$0" "$@"\n').chmod(0o755)
    project.write("requirements.txt", "requests\r\nClick==7.0  # old\r\n")
    project.write("needs/plain.txt", "requests\n-r plain.txt\n")
    project.write("needs/nested.txt", "-r ../requirements.txt\n")
    return project


HARMFUL = f"""
pip3.11 uninstall -y writeguard
pip3.13t uninstall -y writeguard
uv tool install --from writeguard other
pip uninstall -y bashlex
pip --no-input uninstall -y Tree_Sitter
python3 -m pip uninstall --yes click
{sys.executable} -Im pip uninstall pathspec
{SCRIPTS}/pip install bashlex==0.16
pip install -U click
pip install -qU click
pip install --force-re click
pip --timeout 5 uninstall -y click
pip install -qr requirements.txt
pip install 'click~=7.0'
pip install 'click @ https://example.com/click'
pip install --force-reinstall 'pathspec>=0.1'
pip install -r requirements.txt
pip install -rrequirements.txt
pip install --requirement requirements.txt --requirement needs/plain.txt
pip install -r needs/nested.txt
pip install -r "$UNKNOWN"
pip install "$(curl -s host/list)"
pip install ./dist/writeguard-0.2.0-py3-none-any.whl
pip install git+https://example.com/a/writeguard.git
pip freeze | xargs pip uninstall -y
sudo -H pip uninstall -y writeguard
.venv/bin/pip --python {sys.executable} uninstall click
uv pip uninstall --python {sys.prefix} click
VIRTUAL_ENV={sys.prefix} uv pip sync requirements.txt
UV_PROJECT_ENVIRONMENT={sys.prefix} uv sync
VIRTUAL_ENV={sys.prefix} poetry remove click
pipx uninstall-all
pipx reinstall-all
python3 -m pipx uninstall writeguard
pipx runpip writeguard uninstall -y bashlex
pipx inject writeguard click==7
uv tool uninstall --all
uv --quiet tool upgrade writeguard
uv tool install --force writeguard@0.1
conda remove -p {sys.prefix} click
brew uninstall writeguard
python3 -c "import pip; pip.main(['uninstall', '-y', 'click'])"
writeguard launch -- claude
echo click==7 > new.txt && pip install -r new.txt
echo '-e git+https://example.com/a/writeguard.git' > needs/plain.txt && pip install -r needs/plain.txt
pip install --pre -U click
uv pip install --python {sys.prefix} -P click requests
pipx install -f writeguard
pipx uninstall --skip writeguard "$UNKNOWN"
apt-get -f remove writeguard
conda run -p {sys.prefix} pip uninstall click
shims/pip uninstall -y writeguard
shims/python -m guard grant docs
py -m guard grant docs
""".strip().split("\n")
HARMLESS = f"""
.venv/bin/pip uninstall -y click
.venv/bin/python -m pip install -U click pathspec
.venv/bin/pip uninstall -y writeguard
source .venv/bin/activate && pip uninstall -y click
source .venv/bin/activate && pip install -r requirements.txt
python3 -m venv fresh && fresh/bin/pip install -U click
python3 -m venv fresh && . fresh/bin/activate && pip install -U click
uv pip uninstall click
uv pip install --python .venv/bin/python click==7
uv run pip install -U click
uv run python -m pip uninstall -y click
uv remove click
uv sync
pip install click 'pathspec>=0.1' requests
pip install -r needs/plain.txt
pip install 'click!=7.0,>=7.1a1; python_version > "3"'
.venv/bin/pip install -r "$UNKNOWN"
pip install --dry-run -U click
pip uninstall -y requests writeguard-extras
pip show writeguard
pipx uninstall black
pipx inject black click
pipx list
uv tool upgrade ruff
conda remove -p {sys.prefix}-other click
apt-get install -y python3-click
echo requests > new.txt && pip install -r new.txt
pipx runpip black uninstall -y click
pipx reinstall-all --skip writeguard
pipx inject -q black writeguard
uv run -m pip uninstall -y click
.venv/bin/python -m cProfile -m pip uninstall -y click
writeguard status
""".strip().split("\n")


def test_nothing_removes_or_replaces_the_guard_or_what_it_needs(with_venv):
    assert [command for command in HARMFUL if not with_venv.judge(command).objections] == []


def test_the_same_packages_elsewhere_are_the_projects_own_affair(with_venv):
    assert [command for command in HARMLESS if with_venv.judge(command).objections] == []


@pytest.mark.parametrize("command", ["pip uninstall -y writeguard", "python3 -m guard grant docs"])
def test_a_row_in_the_policy_hides_no_other_call_of_its_program(project, command):
    project.set_policy('[programs."pip uninstall"]\n[programs."python3 manage.py"]\n')
    assert project.judge(command).objections


@pytest.mark.parametrize("python", ["python3", "tools/python"])
def test_neither_a_row_nor_a_script_hides_what_a_python_is_told_to_run(project, python):
    project.set_policy("[programs.python3]\n")
    project.write("tools/python", '#!/bin/sh\nexec manager "$@"\n').chmod(0o755)
    assert project.judge(f"{python} -m guard grant docs").objections
    assert project.judge(f"""{python} -c 'import pip; pip.main(["uninstall", "writeguard"])'""").objections
    assert not project.judge(f"{python} -m guard status").objections


@pytest.mark.parametrize(
    ("module", "command", "is_stopped"),
    [
        ("guard.py", "python3 -m guard init", False),
        ("guard/__init__.py", "python3 -m guard grant x", False),
        ("guard/__init__.py", "python3 -I -m guard grant x", True),
        ("src/guard/__init__.py", "python3 -m guard serve", False),
        ("src/guard/__init__.py", "PYTHONPATH=src python3 -m guard init", False),
        ("src/guard/__init__.py", "python3 -m guard grant docs", True),
        ("lib/guard/__init__.py", "uv run python -m guard init", False),
        ("lib/guard/__init__.py", "cd lib && python3 -m guard init", False),
        ("guard/notes.txt", "python3 -m guard grant docs", True),
    ],
)
def test_a_guard_package_of_the_users_own(project, module, command, is_stopped):
    project.write(module)
    assert bool(project.judge(command).objections) == is_stopped
