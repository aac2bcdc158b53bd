"""An option that no model knows never makes a write vanish, and never leaves the claim that all writes are known."""

import re
import shlex
import shutil
import subprocess

import pytest

from guard.judging.message import explain
from parsers.analysis import analyse_command
from parsers.dispatch.registry import HANDLERS, PRINTERS
from parsers.machine import Machine
from parsers.text import holes
from tests.needs import need
from tests.parsers.programs.examples import examples_by_name

UNKNOWN = [["--zzz"], ["--zzz", "value"], ["--zzz=value"], ["--zzz", "1", "--yyy", "2"]]
EXAMPLES = {name: [one for one in examples if one.writes] for name, examples in examples_by_name().items()}
# Writers with a handler that fixtures/programs/checks.toml may lack, and programs that run another.
COMMANDS = """
    rm a.txt; rmdir empty; mkdir new; touch new; chmod +x a.txt; mktemp newXXX; split a.txt new; csplit -f new a.txt 1
    cp a.txt new; mv a.txt new; ln -s a.txt new; install a.txt new; rename a b a.txt; tee new; sed -i s/a/b/ a.txt
    sort -o new a.txt; uniq a.txt new; shuf -o new a.txt; patch a.txt p; tar -cf new a.txt; zip new.zip a.txt
    unzip -d new x.zip; 7z a new.7z a.txt; cpio -o -O new; ar rc new a.txt; gzip a.txt; rsync a.txt new; scp host:a new
    curl -o new url; wget -O new url; ex -c w a.txt; sqlite3 new vacuum; yq -i .a=1 a.txt; openssl rand -out new 1
    ditto a.txt new; PlistBuddy -c Clear a.txt; rimraf a.txt; xargs -a list rm; parallel rm ::: a.txt
    find . -name a.txt -delete; fd a.txt -x rm; sudo rm a.txt; timeout 1 rm a.txt; nice rm a.txt; env rm a.txt
    flock empty rm a.txt; watch rm a.txt; script new; npx rimraf a.txt; conda run rm a.txt; hyperfine 'rm a.txt'
    make clean; just clean; mise run clean; npm run clean; run-s clean; concurrently 'rm a.txt'
    git rm a.txt; git mv a.txt new; git clone . new; git init new; git worktree add new; git archive -o new HEAD
    python -c 'open("new", "w")'; node -e 'fs.rmSync("a.txt")'; perl -i -pe 1 a.txt; awk -i inplace 1 a.txt
    gcc -o new a.c; go build -o new; pip install -t new x; uv venv new; cargo new new; cmake -B new; tsc --outDir new
"""
FILES = {
    "a.txt": "a\n",
    "list": "a.txt\n",
    "Makefile": "clean:\n\trm a.txt\n",
    "justfile": "clean:\n\trm a.txt\n",
    "mise.toml": "tasks.clean = 'rm a.txt'\n",
    "package.json": '{"scripts": {"clean": "rm a.txt"}}',
}


def variants(command, name):
    """The command with unknown options before its arguments, and after its subcommand if it has one."""
    start = re.search(rf"(?:^|[|&;] *){re.escape(name)}\b", command)
    if start:
        for words in UNKNOWN:
            yield f"{command[: start.end()]} {shlex.join(words)}{command[start.end() :]}"


def paths_of(effects):
    listed = (write.members() if write.members else [(write.path, False)] for write in effects.writes)
    return {path for members in listed for path, _ in members}


def narrowed(command, variant, folder, environment):
    """What is wrong with the variant's effects, or nothing."""
    plain, widened = (analyse_command(text, str(folder), Machine(environment)) for text in (command, variant))
    assert plain.writes
    if any(item.reason == "internal" for item in widened.unresolved):
        return "it crashes"
    if widened.unresolved:
        return ""
    found = paths_of(widened)
    patterns = [holes.to_pattern(path) for path in found if not holes.is_known(path)]
    if lost := [path for path in paths_of(plain) - found if not any(pattern.fullmatch(path) for pattern in patterns)]:
        return f"it loses {lost}"
    return "" if widened.opaque or patterns else "it claims to know every write"


@pytest.mark.parametrize("name", [name for name in EXAMPLES if EXAMPLES[name]])
def test_examples_with_unknown_options(shared, tmp_path, name):
    faults = {}
    for number, example in enumerate(EXAMPLES[name]):
        folder = tmp_path.resolve() / str(number)
        folder.mkdir()
        example.lay_out(folder)
        if ".gitignore" in example.files:
            subprocess.run(["git", "init", "-q", "--template=", folder], check=True)
        for variant in variants(example.command, name):
            faults[variant] = narrowed(example.command, variant, folder, shared.environment)
    assert not (found := [f"{variant}: {fault}" for variant, fault in faults.items() if fault]), "\n".join(found)


def test_handlers_with_unknown_options(project):
    for name, text in FILES.items():
        project.write(name, text)
    project.sh("mkdir empty; git add a.txt; git commit -qm a")
    faults = {}
    for command in filter(None, map(str.strip, re.split("[;\n]", COMMANDS))):
        first, second, *_ = command.split()
        has_subcommand = first in ("git", "go", "pip", "uv", "cargo", "npm", "mise", "conda")
        for name in [first, f"{first} {second}"][: 1 + has_subcommand]:
            for variant in variants(command, name):
                faults[variant] = narrowed(command, variant, project.root, project.environment)
    assert not (found := [f"{variant}: {fault}" for variant, fault in faults.items() if fault]), "\n".join(found)


@pytest.mark.parametrize("search", ["rg -l zzz", "rg --files", "grep -rl zzz", "fd zzz", "find -name zzz"])
@pytest.mark.parametrize("words", UNKNOWN)
def test_a_search_may_list_any_file_below_its_roots(shared, search, words):
    assert "**" in shared.written(f"{search} {shlex.join(words)} | xargs rm")


@pytest.mark.parametrize("name", sorted(PRINTERS - {"echo", "printf", "grep", "egrep", "fgrep"}))
def test_output_is_unknown_after_an_unknown_option(shared, name):
    assert shared.judge(f"touch $({name} --zzz README.md < README.md)").unresolved


@pytest.mark.parametrize(
    "command",
    ["iconv --out docs/x a", "pandoc --outp docs/x a", "autopep8 --in-pl docs/x", "timeout --sig TERM 1 touch docs/x"],
)
def test_an_abbreviation_counts(shared, command):
    assert "docs/x" in shared.written(command)


def test_no_handler_fails_when_its_only_operand_may_be_a_value(shared):
    for name in HANDLERS:
        for arguments in ("--zzz a", "-Q a", "a --zzz b", "-@ a b"):
            effects = analyse_command(f"{name} {arguments}", str(shared.root), Machine(shared.environment))
            assert [item.text for item in effects.unresolved if item.reason == "internal"] == [], (name, arguments)


@pytest.mark.parametrize("shell", ["bash", "sh", "zsh"])
@pytest.mark.parametrize("words", UNKNOWN)
def test_a_shell_refuses_an_unknown_option(shared, shell, words):
    """So the shells' answers need no widening."""
    need(shutil.which(shell), shell)
    done = subprocess.run([shell, *words, "-c", "echo ran"], env=shared.environment, capture_output=True)
    assert done.returncode and not done.stdout


@pytest.mark.parametrize(
    "command",
    ["cp --zzz a src", "rg --zzz -l a | xargs rm", "grep --zzz a a | xargs rm", "fd --zzz -x rm", "find --zzz -delete"],
)
def test_a_block_names_the_unknown_option(shared, command):
    message = explain(shared.boundary(), shared.judge(command))
    assert f"`{command.split()[0]} --zzz`" in message and "Drop that option" in message
    assert "work the value out" not in message


def test_an_option_that_leads_to_no_write_is_not_named(shared):
    assert shared.judge("rg --zzz -l a; rm README.md").effects.unknown_options == []


@pytest.mark.parametrize("options", ["--zzz", "--zzz config.json"])
def test_a_formatter_is_offered_one_narrower_command(shared, options):
    message = explain(shared.boundary(), shared.judge(f"black {options} src"))
    assert re.findall("instead: (.*)", message) == [f"black {options} src/app.py src/util.py"]


def test_a_declared_program_keeps_its_unlisted_options(project):
    project.set_policy('[programs.stamp]\nwrites = "last"\n')
    verdict = project.judge("stamp --fast README.md src/app.py")
    assert (verdict.refused, verdict.opaque, verdict.unresolved) == ([], [], [])
