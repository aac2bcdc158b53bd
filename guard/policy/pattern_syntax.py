"""From the text of a gitignore-style pattern to a rule's data. A warm call has that from the cache."""

from __future__ import annotations

import re

from guard.policy.patterns import ANY_NAME, RuleData, normalised
from parsers.text import holes
from parsers.text.globbing import CHARACTER_CLASSES


class BadPattern(ValueError):
    pass


def examples_of(pattern: str) -> tuple[str, str]:
    """Return two paths that a pattern matches: with a name that none spells out for each star, and with the least.

    The second shows what a pattern is there for, as `.env*.local` is for `.env.local`.
    """
    spelled = re.sub(r"\[(\w)[^\]]*\]", r"\1", pattern.lstrip("!/")).replace("\\", "")
    general = re.sub(r"\*+", ANY_NAME, spelled)
    return general, re.sub(f"(?<=[^/]){ANY_NAME}", "", general)


def compile_rule(text: str, line: int = 0) -> RuleData:
    text = re.sub(r"^(!?)\./", r"\1/", normalised(text))
    text = re.sub(r"(?<!\\)((?:\\\\)*) +\Z", r"\1", text)  # as in git, a space at the end counts only if it is escaped
    body = text.removeprefix("!")
    if problem := _problem_with(body):
        raise BadPattern(problem)
    return text, body == text, _regex_for(body), line


def compile_ignore_file(text: str) -> list[RuleData]:
    from parsers.machine.ignore_files import ignore_lines

    rules = []
    for line in ignore_lines(text):
        body = line.removeprefix("!")
        try:
            rules.append((line, body == line, _regex_for(body), 0))
        except BadPattern:
            continue  # git takes it to match nothing
    return rules


def _regex_for(body: str) -> str:
    from pathspec.patterns.gitignore.basic import GitIgnoreBasicPattern

    # pathspec knows no POSIX classes, and reads `a/**/` as `a/`.
    spelled = re.sub(r"\[:(\w+):\]", lambda match: CHARACTER_CLASSES.get(match[1], match[0]), holes.literal(body))
    spelled = re.sub(r"(?<=/)\*\*/$", "*/", spelled)
    if spelled.startswith(("#", "!")):
        spelled = f"\\{spelled}"
    try:
        regex, _ = GitIgnoreBasicPattern.pattern_to_regex(spelled)
        if regex is None:
            raise ValueError("it would match nothing")
        regex = re.sub(r"(?s)\\.|\[(\^?)(\]?(?:\\.|[^\]])*)\]", _mended_class, regex)
        regex = re.sub(r"\$(?=\)?$)", r"\\Z", regex)  # a name may hold a newline
        re.compile(regex)
    except (ValueError, re.error) as error:
        raise BadPattern(str(error)) from error
    return regex


def _mended_class(match: re.Match[str]) -> str:
    """No negated class matches a slash, and nothing in a class is what `re` warns of as a set operation."""
    if not match[0].startswith("[") or match[0] == "[^/]":
        return match[0]
    members = re.sub(r"\\.|([\[&|~]|(?<=-)-)", lambda found: f"\\{found[1]}" if found[1] else found[0], match[2])
    return f"(?!/)[^{members}]" if match[1] else f"[{members}]"


def _problem_with(body: str) -> str:
    if not body.strip("/ ") or body == ".":
        return 'it names nothing; "**" is the pattern for everything'
    if body.startswith("#"):
        return "it would be a comment; write \\# for a name that starts with #"
    if re.search(r"\\[\w.]", re.sub(r"\\\\", "", body)):
        return "folders are separated by /, not by a backslash"
    if body.startswith("~/") or ".." in body.split("/"):
        return "it leaves the project; such places go under `outside`"
    if "//" in body or "/./" in body or "\0" in body:
        return "it has an empty or a `.` part, and would match nothing"
    return ""
