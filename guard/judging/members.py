"""Judge what is in a folder that cannot be judged as a whole, without looking at every file of a large one.

Where any ordinary name may be written, an entry can be refused only by a rule that takes something away, and only if
its name and its folder's fit that rule's last two parts. So the walk skips folders that no such rule reaches, and
judges only such names.
"""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable, Iterator

from guard.judging import Finding
from guard.policy.boundary import Boundary
from guard.policy.patterns import ANY_NAME, FORMATTED, GENERATED, Rule, Ruling, known_folder, normalised
from guard.policy.protected import SETTINGS_NAMES
from parsers.effects import CREATE, Sieve, Write
from parsers.machine import FOLDER, child
from parsers.model.disk import Disk
from parsers.text import globbing, holes

MOST_REFUSALS = 200  # in one folder; more would change neither the verdict nor the advice
MOST_LISTED = 1000  # members are judged and listed one by one up to this number, and sifted past it

_ANY_PART = "[^/]*"
_NOT_ASCII = r"[^/]*[^\x00-\x7f][^/]*"  # a name with a hole, or with a letter that the disk may spell as two characters

NameTest = Callable[[str], object]


def sifted_members(write: Write, sieve: Sieve) -> Iterable[tuple[str, bool]]:
    if write.sifted:
        return write.sifted(sieve)
    return write.members() if write.members else ()


def member_findings(boundary: Boundary, write: Write, is_known_allowed: bool = False) -> Iterator[Finding]:
    """`is_known_allowed` says that only policies and settings which come with the folder can be refused."""
    sieve = _Sieve(boundary, brings_settings=write.action == CREATE)
    sieve.wants_all = not is_known_allowed
    refusals = 0
    for count, (path, is_folder) in enumerate(sifted_members(write, sieve), start=1):
        ruling = _ruling(boundary, write, path, is_folder)
        is_listed = sieve.wants_all if ruling.is_allowed else refusals < MOST_REFUSALS
        if is_listed or ruling.is_protected or ruling.rule == FORMATTED:
            yield _member(write, path, is_folder, ruling)
        if count >= MOST_LISTED:
            sieve.wants_all = False
        if not ruling.is_allowed:
            refusals += 1
        if refusals >= MOST_REFUSALS:
            if ruling.is_protected or boundary.policy.mode == "deny":
                return
            sieve.seek_only_protected()  # in the other modes, one of those would still change the verdict
    if not refusals and not sieve.wants_all and not is_known_allowed:
        yield Finding(write, Ruling(True, "each of its files"))


def _ruling(boundary: Boundary, write: Write, path: str, is_folder: bool) -> Ruling:
    if write.formatter:
        return boundary.rule_for_formatter(path)
    ruling = boundary.rule(path, is_folder, write.action == CREATE)
    if ruling.is_allowed or ruling.is_protected or holes.is_known(path):
        return ruling
    return finding_for_unknown_names(boundary, write.member(path, is_folder), ruling).ruling


def finding_for_unknown_names(boundary: Boundary, write: Write, ruling: Ruling) -> Finding:
    """A name such as `*.pem` stops a write to unknown names only if such a file is there to be overwritten."""
    trusting = boundary.trusting_unknown_names().rule(write.path, write.is_folder, write.action == CREATE)
    if not trusting.is_allowed:
        return Finding(write, ruling)
    return next(_refused_on_disk(boundary, write), Finding(write, trusting))


def _refused_on_disk(boundary: Boundary, write: Write) -> Iterator[Finding]:
    """The files that are there now, that a partly known path may stand for, and that may not be written."""
    fits = holes.to_pattern(write.path).fullmatch
    folder = known_folder(write.path)
    disk = Disk(boundary.machine, lambda description: holes.NAME)
    depth = write.path.count("/")

    def enters(path: str) -> bool:
        return holes.DEEP in write.path or path.count("/") < depth

    for path, kind in disk.walk(folder, enters, sieve=_Sieve(boundary, brings_settings=False)):
        if fits(path) and not (ruling := boundary.rule(path, kind == FOLDER)).is_allowed:
            yield _member(write, path, kind == FOLDER, ruling)
            return


def _member(write: Write, path: str, is_folder: bool, ruling: Ruling) -> Finding:
    return Finding(write.member(path, is_folder), ruling, is_member=True)


class _Reach:
    """The rules that may refuse something below a folder, and a test for the names at which they can."""

    __slots__ = ("_fits", "has_anchored", "rules")

    def __init__(self, rules: tuple[Rule, ...]) -> None:
        self.rules = rules
        self.has_anchored = any(rule.is_anchored for rule in rules)
        names = {_ANY_PART: list(map(re.escape, SETTINGS_NAMES))}
        for folder, name in map(_last_parts, rules):
            names.setdefault(folder, []).append(name)
        choices = (f"(?:{folder})/(?:{'|'.join(names[folder])})" for folder in names)
        self._fits = re.compile("|".join(choices), re.DOTALL | re.IGNORECASE).fullmatch

    def suspects_in(self, folder: str) -> NameTest:
        start = f"{folder.rpartition('/')[2]}/"
        return lambda name: self._fits(start + name)


class _Sieve:
    def __init__(self, boundary: Boundary, brings_settings: bool) -> None:
        self.wants_all = False
        self._boundary = boundary
        self._brings_settings = brings_settings
        self._seeks_only_protected = False
        self._rules = _closing_rules(boundary)
        self._open_folders: dict[str, _Reach] = {}
        self._reaches: dict[tuple[Rule, ...], _Reach] = {}

    def seek_only_protected(self) -> None:
        if not self._seeks_only_protected:
            self._seeks_only_protected = True
            self._rules = [rule for rule in self._boundary.policy.protect.rules if rule.includes]
            self._open_folders.clear()

    def __call__(self, folder: str) -> NameTest | None:
        reach = None if self.wants_all else self._reach(folder)
        if reach is None:
            return any_name
        return reach.suspects_in(folder) if reach.rules or self._brings_settings else None

    def _reach(self, folder: str) -> _Reach | None:
        """None for a folder in which not every ordinary name may be written."""
        above, _, name = folder.rpartition("/")
        parent = self._open_folders.get(above)
        if parent and not parent.suspects_in(above)(name) and not os.path.lexists(f"{folder}/.git"):
            reach = self._reaching(folder, parent.rules) if parent.has_anchored else parent
        elif self._is_open(folder):
            reach = self._reaching(folder, self._rules)
        else:
            return None
        self._open_folders[folder] = reach
        return reach

    def _is_open(self, folder: str) -> bool:
        boundary = self._boundary
        if boundary.protected.reason_below(folder) or boundary.governor(folder, is_folder=True):
            return False
        ruling = boundary.rule(child(folder, ANY_NAME))
        if self._seeks_only_protected:
            return not ruling.is_protected
        if ruling.rule == GENERATED:
            return boundary.is_generated(child(folder, holes.DEEP))  # or it may hold tracked files
        return ruling.is_allowed and boundary.relative(folder) is not None

    def _reaching(self, folder: str, candidates: Iterable[Rule]) -> _Reach:
        inside = f"{self._boundary.relative(folder) or ''}/".lstrip("/").lower()
        rules = tuple(rule for rule in candidates if _may_reach(rule, inside))
        if rules not in self._reaches:
            self._reaches[rules] = _Reach(rules)
        return self._reaches[rules]


def any_name(name: str) -> bool:
    return True


def _may_reach(rule: Rule, folder: str) -> bool:
    """Whether the rule can begin to hold at an entry below the folder, which ends in a slash unless it is the root."""
    if not (rule.is_anchored and holes.is_known(folder)):
        return True
    if "**" not in rule.text and folder.count("/") > rule.text.removeprefix("!").strip("/").count("/"):
        return False
    prefix = f"{rule.literal_prefix}/".lstrip("/").lower()
    return prefix.startswith(folder) or folder.startswith(prefix)


def _closing_rules(boundary: Boundary) -> list[Rule]:
    """All that can refuse one name in a folder where another may be written."""
    policy = boundary.policy
    opening = [*boundary.allow_lists_and_grants(), policy.generated, *(pin.places for pin in boundary.pins.by_place)]
    rules = [rule for patterns in opening for rule in patterns.rules if not rule.includes or _is_choosy(rule)]
    return rules + [rule for rule in (*policy.protect.rules, *policy.frozen.rules) if rule.includes]


def _is_choosy(rule: Rule) -> bool:
    """Whether it may match the stand-in for any name, and yet not every name."""
    return rule.has_negated_class or rule.text.rstrip("/*").endswith("?")


def _last_parts(rule: Rule) -> tuple[str, str]:
    """Regular expressions for the entries at which the rule can begin to hold: their folder's name, and their own."""
    # These are matched in either case, which widens every part but a negated class: `[!A-Z]` would refuse `a` too.
    if rule.has_negated_class or (rule.includes and _is_choosy(rule)):
        return _ANY_PART, _ANY_PART
    text = rule.text.removeprefix("!").removesuffix("/**").rstrip("/")
    folder, name = f"/{text}".split("/")[-2:]
    is_in_any_folder = folder in ("", "**") or name == "**"
    folders = _ANY_PART if is_in_any_folder else f"{globbing.matcher(folder).pattern}|{_NOT_ASCII}"
    may_be_respelled = not normalised(name).isascii() or "?" in name or "[" in name
    return folders, globbing.matcher(name).pattern + f"|{_NOT_ASCII}" * may_be_respelled
