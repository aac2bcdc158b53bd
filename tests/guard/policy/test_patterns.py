import subprocess

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from guard.policy.pattern_syntax import BadPattern, compile_rule
from guard.policy.patterns import Patterns
from parsers.text import holes

NAMES = st.sampled_from(["a", "b", "ab", "a.py", "1", "x y", "é", "a\nb", "a\n", "*", "#a"])
PATHS = st.lists(NAMES, min_size=1, max_size=4).map("/".join)
PARTS = st.sampled_from(
    ["a", "b", "*", "**", "a*", "*.py", "a?", "[ab]", "[!a]", "a[!x]b", "[[:digit:]]", "x y", "é", "\\*", "\\#a"]
)
PATTERNS = st.builds(
    lambda lead, parts, tail: lead + "/".join(parts) + tail,
    st.sampled_from(["", "/"]),
    st.lists(PARTS, min_size=1, max_size=3),
    st.sampled_from(["", "/"]),
)
LISTS = st.lists(st.builds(str.__add__, st.sampled_from(["", "!"]), PATTERNS), max_size=4)


def patterns(*texts, ignores_case=False):
    return Patterns([compile_rule(text) for text in texts], ignores_case)


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    folder = tmp_path_factory.mktemp("patterns")
    subprocess.run(["git", "init", "-q", "--template="], cwd=folder, check=True)
    return folder


@given(pattern=PATTERNS, paths=st.lists(PATHS, min_size=5, max_size=10))
def test_a_single_pattern_matches_as_git_does(repository, pattern, paths):
    # Git counts bytes where we count characters.
    paths = [path for path in paths if path.isascii() or not set(pattern) & set("?[")]
    assume(paths)
    (repository / ".gitignore").write_text(pattern + "\n")
    query = ["git", "-c", "core.excludesFile=", "check-ignore", "-z", "--stdin"]
    ignored = subprocess.run(query, cwd=repository, input="\0".join(paths), text=True, capture_output=True).stdout
    assert {path for path in paths if patterns(pattern).includes(path)} == set(ignored.split("\0")[:-1])


@given(LISTS, PATHS)
def test_the_last_match_wins(texts, path):
    matching = [text for text in texts if patterns(text.removeprefix("!")).includes(path)]
    assert patterns(*texts).includes(path) == (bool(matching) and not matching[-1].startswith("!"))


@given(LISTS, PATHS, st.data())
def test_a_partly_known_path_is_bounded_by_its_instances(texts, path, data):
    start = data.draw(st.integers(0, len(path) - 1))
    end = data.draw(st.integers(start + 1, len(path)))
    is_deep = "/" in path[start:end]
    assume(not is_deep or (end == len(path) and path[start - 1 : start] == "/"))
    template = path[:start] + (holes.DEEP if is_deep else holes.NAME) + path[end:]
    assert (
        patterns(*texts).includes(template)
        <= patterns(*texts).includes(path)
        <= patterns(*texts).includes(template, least=False)
    )


def test_an_exclusion_works_below_an_allowed_folder():
    assert not patterns("**", "!/docs/").includes("docs/a.md")
    assert patterns("/src/", "!/src/v/", "/src/v/keep").includes("src/v/keep")


def test_a_number_cannot_be_an_excluded_name():
    rules = patterns("/src/", "!/src/vendor")
    assert rules.includes(f"src/{holes.DIGITS}") and rules.includes(f"src/log-{holes.NAME}")
    assert not rules.includes(f"src/{holes.NAME}")


def test_case_counts_only_where_the_file_system_tells_it_apart():
    assert patterns("**", "!/docs/").includes("DOCS/a")
    assert not patterns("**", "!/docs/", ignores_case=True).includes("DOCS/a")


@pytest.mark.parametrize("text", ["", "/", "!", "[z-a]", "a\\", "src\\lib", "../x", "~/x", "# x", "a//b"])
def test_bad_patterns(text):
    with pytest.raises(BadPattern):
        compile_rule(text)
