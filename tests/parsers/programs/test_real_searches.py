"""rg, grep, fd and find with generated options: every path that the real program lists must be predicted.

TEST_SEARCH_EXAMPLES=N runs that many commands for each program, on a fresh seed.
"""

import os
import random
import shlex
import shutil
import subprocess
import sys

import pytest

from parsers.analysis import analyse_command
from parsers.machine import Machine
from parsers.text import holes
from tests.needs import need

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the options are GNU's")
EXAMPLES = int(os.environ.get("TEST_SEARCH_EXAMPLES", "0"))
FOLDERS = ["", "src/", "src/gen/", "src/.cache/", "docs/", "build/", ".github/"]
FILES = {
    "a.py": "old = 1\n",
    "b.PY": "OLD\nnew\n",
    "c (1).txt": "bold a+b\n",
    "run.log": "old\n",
    "keep.log": "old\r\n",
    ".env": "old\n",
    ".env.example": "old\n",
    "Cargo.lock": "old\nnew\n",
    "empty.md": "",
}
OTHER_FILES = {
    ".gitignore": "*.log\n!keep.log\n.env*\n!.env.example\n/build/\nsrc/gen\n",
    "src/.gitignore": "Cargo.lock\n",
    "docs/.ignore": "!run.log\na.py\n",
    "docs/.rgignore": "!.env\n",
    "docs/.fdignore": "!a.py\n",
    ".git/info/exclude": "empty.md\n",
    "more-ignores": "!.github\n*.txt\n",
    "starts": "src\0docs\0",
    "src/data.bin": "x\0old\n",
}
ROOTS = ["", ".", "src", "./src/", "src/gen", "build", "docs src", "../repo/docs", "$PWD/src", "src/link", "a.py docs"]
PATTERNS = ["old", "OLD", "Old", "'^old$'", "'a+b'", r"'\<old'", "'old|new'", r"'o\w+'", "ld", "zzz", "'[[:upper:]]'"]
GLOBS = ["'*.py'", "'*.log'", "'.env*'", "'*.{py,md}'", "'src/*'", "'**/gen/**'", "gen", "'*(1).txt'", "'/a.py'", "'*'"]
# The first list of each program is modelled exactly. `@` stands for a glob.
RG = (
    "-i|-s|-S|-w|-x|-F|-v|--hidden|-u|-uu|--no-ignore|--no-ignore-vcs|--no-ignore-dot|-g @|-g !@|--iglob @|-t toml",
    "-L|-U|-P|-a|--no-fixed-strings|--max-depth 2|--glob-case-insensitive|--no-ignore-parent|--no-ignore-exclude|"
    "--ignore-file more-ignores|-t py|-t sh|-t all|--type-add 'x:*.log' -t x|-m 1|-m 0|--ignore|--null-data|"
    "--no-require-git|--ignore-file-case-insensitive|--files-without-match|-E latin1|--sort path|--max-filesize 5|-z|"
    "--crlf|--no-hidden|-T py",
)
GREP = (
    "-i|-w|-x|-v|-s|-n|-H|--include=@|--exclude=@|--exclude-dir=@|--exclude-dir gen/",
    "-R|-E|-F|-P|-G|-a|-I|-z|-y|--no-ignore-case|-m 1|-m 0|-L|-3|--incl @|--exclude-from more-ignores|-d skip|-U|"
    "--binary-files=without-match|--ignore-c|--deref|--exclude-dir=src/gen|--label x|-o|--files-without",
)
FD = (
    "-H|-I|-u|-i|-s|-F|-e py|-e log|-t f|-t d|-t l|-E @|-d 2|--min-depth 2|--no-ignore-vcs",
    "-L|-p|-a|-g|--regex|--exact-depth 1|--prune|-t e|-t x|-S -4b|--ignore-file more-ignores|--no-ignore-parent|"
    "--search-path docs|--and a|--changed-within 1d|--no-hidden|--ignore|--maxdepth 2|--no-follow|--strip-cwd-prefix",
)
FIND = (
    "-name @|-iname @|-path @|-ipath @|! -name @|-type f|-type d|-type l|-empty|-maxdepth 2|-mindepth 2|-size -1|"
    "-name @ -o -name @|-name gen -prune -o -type f|-depth|-regex '.*/[ab].*'",
    "-follow|-xtype d|-daystart -mtime 0|-mmin -5|-newer a.py|-perm -400|-readable|-links 1|-samefile a.py|-xdev|"
    "-regextype egrep -regex '.*(py|md)'|-regextype sed -regex '.*y'|-lname '*'|-ilname '*S'|-nouser|-used -1|-d|"
    "-files0-from starts|-nowarn|-newermt 2001-01-01|-true , -name @",
)


def rg(chance, options):
    if chance.random() < 0.25:
        return f"rg --files {options} {chance.choice(ROOTS)}"
    if chance.random() < 0.25:
        form = chance.choice(["-n", "-c", "--vimgrep", "-b", "--column -N"])
        return f"rg -H {form} {options} {chance.choice(PATTERNS)} {chance.choice(ROOTS)} | cut -d: -f1"
    return f"rg -l {options} {chance.choice(PATTERNS)} {chance.choice(ROOTS)}"


def grep(chance, options):
    if chance.random() < 0.25:
        form = chance.choice(["-n", "-c", "-b"])
        return f"grep -rHa {form} {options} {chance.choice(PATTERNS)} {chance.choice(ROOTS)} | cut -d: -f1"
    return f"grep -rl {options} {chance.choice(PATTERNS)} {chance.choice(ROOTS)}"


def fd(chance, options):
    pattern = chance.choice(["''", ".", "a", "'^[ab]'", "PY", "env", f"-g {chance.choice(GLOBS)}"])
    return f"{'fdfind' if shutil.which('fdfind') else 'fd'} {options} {pattern} {chance.choice(ROOTS)}"


def find(chance, options):
    return f"find {chance.choice(['', '', '-L', '-H'])} {chance.choice(ROOTS)} {options}"


PROGRAMS = {"rg": (rg, RG), "grep": (grep, GREP), "fd": (fd, FD), "find": (find, FIND)}


@pytest.fixture(scope="module")
def tree(tmp_path_factory):
    root = tmp_path_factory.mktemp("search").resolve() / "repo"
    subprocess.run(["git", "init", "-q", "--template=", root], check=True)
    files = {folder + name: text for folder in FOLDERS for name, text in FILES.items()} | OTHER_FILES
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(text.encode())
    (root / "docs/wide.txt").write_bytes("old\n".encode("utf-16"))
    (root / "src/link").symlink_to("../docs")
    return root


def generated(name, chance, with_rare_options):
    make, (exact, rare) = PROGRAMS[name]
    pool = exact.split("|") + (rare.replace("py|md", "py\0md").split("|") if with_rare_options else [])
    options = " ".join(chance.choices(pool, k=chance.randint(0, 3))).replace("\0", "|")
    while "@" in options:
        options = options.replace("@", chance.choice(GLOBS), 1)
    return make(chance, options)


def compare(tree, command):
    """The paths that the program lists, those of them that are not predicted, and the needless predictions."""
    environment = {"PATH": os.environ["PATH"], "HOME": str(tree.parent)}
    done = subprocess.run(
        ["bash", "-c", command], cwd=tree, env=environment, stdin=subprocess.DEVNULL, capture_output=True
    )
    listed = {tree / line for line in os.fsdecode(done.stdout).replace("\0", "\n").splitlines()}
    listed = set(filter(os.path.lexists, listed))  # which leaves out notes, such as that a binary file matches
    effects = analyse_command(f"{command} | xargs -rd '\\n' touch -h", str(tree), Machine(environment))
    if effects.unresolved:
        return listed, set(), {"unresolved"}
    predicted = {write.path for write in effects.writes}
    patterns = [holes.to_pattern(path) for path in predicted if not holes.is_known(path)]

    def is_predicted(path):
        places = {os.path.normpath(path), str(path.parent.resolve() / path.name), str(path.resolve())}
        return places & predicted or any(pattern.fullmatch(place) for pattern in patterns for place in places)

    real = {str(place) for path in listed for place in (path.parent.resolve() / path.name, path.resolve())}
    return (
        listed,
        {path for path in listed if not is_predicted(path)},
        predicted - real if done.returncode < 2 else set(),
    )


@pytest.mark.parametrize("name", PROGRAMS)
def test_no_listed_path_is_missed(tree, name):
    need(shutil.which(shlex.split(generated(name, random.Random(0), False))[0]), name)
    chance = random.Random(None if EXAMPLES else name)
    results = {}
    for number in range(EXAMPLES or 32):
        command = generated(name, chance, with_rare_options=number % 4 != 0)
        results[command] = compare(tree, command)
    assert {command: missed for command, (_, missed, _) in results.items() if missed} == {}
    # A model that always answered "any file" would miss nothing.
    exact = [listed for listed, _, needless in results.values() if listed and not needless]
    print(
        f"{name}: {len(results)} commands, {sum(bool(r[0]) for r in results.values())} list paths, {len(exact)} exact"
    )
    assert len(exact) > len(results) / 10
