"""Merge a policy, its presets and the baselines into one set of rules, as plain data that can be cached."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from guard.policy import Baseline, presets
from guard.policy.ignore_kinds import as_folder_if_dotted, may_hold_credentials
from guard.policy.pattern_syntax import compile_rule, examples_of
from guard.policy.patterns import MergedRule, Patterns, Rule, RuleData
from guard.policy.schema import HARSHEST_FIRST, Table, checked_policy
from guard.policy.secrets import names_a_secret
from guard.state import cache_folder
from parsers.dispatch.registry import HANDLERS
from parsers.programs.tables.row import built_in_programs

_LISTS = ("allow", "protect", "frozen", "generated", "formatted")
# What release 0.2's `init` wrote above the ignore patterns that it copied into `generated`, credentials among them.
_COPIED_BY_OLD_INIT = b"# From the ignore files"


def compile_policy(source: bytes, path: str, baselines: Sequence[Baseline] = ()) -> Table:
    own = checked_policy(source, path)
    dropped = _credentials_in_generated(own, source)
    own["generated"] = list(_without_credentials(own["generated"], dropped))
    merged: Table = own | _with_presets(own) | {"dropped": dropped}
    merged["outside"] = [(base, _merged(rule)) for base, rule in own["outside"]]
    for scope in merged["scopes"].values():
        scope["allow"] = [_merged(rule) for rule in scope["allow"]]
    if baselines:
        _drop_overrides(merged)
    for baseline in baselines:
        _add_baseline(merged, checked_policy(baseline.source, baseline.path, is_baseline=True), baseline.path)
    sources = b"\0".join([source, *(baseline.source for baseline in baselines)])
    return merged | {"hash": hashlib.sha256(sources).hexdigest()[:12]}


def _merged(data: RuleData, origin: str = "", exceptions: Iterable[RuleData] = ()) -> MergedRule:
    lapses_in_output = not Rule(data, False).is_anchored and names_a_secret(data[0].removeprefix("!"))
    return data, origin, "", list(exceptions), lapses_in_output


def _credentials_in_generated(policy: Table, source: bytes) -> list[RuleData]:
    lines = [line.strip() for line in source.split(b"\n")]
    if _COPIED_BY_OLD_INIT not in lines:
        return []
    first = lines.index(_COPIED_BY_OLD_INIT) + 1
    last = next((n for n in range(first, len(lines)) if lines[n].startswith((b"#", b"]"))), len(lines))
    copied = [rule for rule in policy["generated"] if first < rule[3] <= last and rule[1]]
    output = Patterns([compile_rule(pattern) for pattern in presets.patterns("output", "generated")])
    return [rule for rule in copied if may_hold_credentials(rule[0]) and not output.includes(examples_of(rule[0])[0])]


def _without_credentials(generated: list[RuleData], dropped: list[RuleData]) -> Iterator[RuleData]:
    for rule in generated:
        if rule not in dropped:
            yield rule
        elif not may_hold_credentials(folder := as_folder_if_dotted(rule[0])):
            yield compile_rule(folder, rule[3])


def _with_presets(policy: Table) -> dict[str, list[MergedRule]]:
    lists = {key: [_merged(rule) for rule in policy[key]] for key in _LISTS}
    if not policy["presets"]:
        return lists
    closed, frozen = _from_presets(policy, "closed"), _from_presets(policy, "frozen")
    position, reopening = _place_for_presets(policy["allow"], closed, frozen)
    exclusions = [_negated(rule) for rule in closed]
    early = [rule for rule in reopening if rule in policy["allow"][:position]]
    lists["allow"][position:position] = [_excepting(rule, early) for rule in exclusions]
    thawing = [rule for rule in reopening if not _names_closed_folder(rule[0], closed)]
    lists["frozen"][:0] = [_excepting(rule, thawing) for rule in frozen]
    lists["formatted"][:0] = _from_presets(policy, "formatted")
    # Output never reopens a secret that lies among it.
    secrets = [rule for rule in lists["allow"] if not rule[0][1] and names_a_secret(rule[0][0][1:])]
    output = _from_presets(policy, "generated")
    lists["generated"] = [*output, *lists["generated"], *secrets] if output or lists["generated"] else []
    return lists


def _names_closed_folder(pattern: str, closed: list[MergedRule]) -> bool:
    """To reopen such a folder says nothing about the frozen files in it."""
    example = examples_of(pattern)[0]
    return pattern.endswith(("/", "*")) and any(Rule(rule[0], False).covers(example) for rule in closed)


def _from_presets(policy: Table, key: str) -> list[MergedRule]:
    rules = []
    for name, line in policy["presets"]:
        listed = [compile_rule(pattern, line) for pattern in presets.patterns(name, key)]
        rules += _standing_alone([_merged(rule, f"preset {name}") for rule in listed], includes=True)
    return rules


def _standing_alone(rules: list[MergedRule], includes: bool) -> list[MergedRule]:
    """Return the rules of one sign. Later ones of the other sign become their exceptions, and so open nothing else."""
    return [
        _excepting(rule, [later[0] for later in rules[index + 1 :] if later[0][1] != includes])
        for index, rule in enumerate(rules)
        if rule[0][1] == includes
    ]


def _excepting(rule: MergedRule, more: list[RuleData]) -> MergedRule:
    data, origin, mode, exceptions, lapses_in_output = rule
    return data, origin, mode, [*exceptions, *more], lapses_in_output


def _negated(rule: MergedRule) -> MergedRule:
    """Turn a preset's closed pattern into an exclusion. Packages ship files of such names, so those lapse in output."""
    (text, _, regex, line), origin, mode, exceptions, _ = rule
    return (f"!{text}", False, regex, line), origin, mode, exceptions, not Rule(rule[0], False).is_anchored


def _place_for_presets(
    allow: list[RuleData], closed: list[MergedRule], frozen: list[MergedRule]
) -> tuple[int, list[RuleData]]:
    """Return the index in `allow` at which the presets hold, and the patterns that reopen them.

    They hold after the last pattern that opens new ground. A pattern reopens them if it names what they close, or lies
    within an earlier one and so can mean nothing else. To allow a frozen folder is only to let new files in.
    """
    position, openers, reopening = 0, list[Rule](), []
    for index, data in enumerate(allow):
        rule = Rule(data, False)
        if not rule.includes:
            continue
        named = closed if rule.text.endswith(("/", "*")) else [*closed, *frozen]
        earlier = [*openers, *(Rule(other[0], False) for other in named)]
        if not rule.is_everything and any(other.covers(examples_of(rule.text)[0]) for other in earlier):
            reopening.append(data)
        else:
            position = index + 1
            openers.append(rule)
    return position, reopening


def _drop_overrides(merged: Table) -> None:
    """A project could get round a baseline by declaring that `sed`, or a tool that is checked, writes nothing."""
    known = {*HANDLERS, *built_in_programs(cache_folder())}
    merged["programs"] = {name: row for name, row in merged["programs"].items() if name.partition(" ")[0] not in known}
    merged["mcp"] = {tool: fields for tool, fields in merged["mcp"].items() if fields}


def _add_baseline(merged: Table, baseline: Table, path: str) -> None:
    """A baseline's rules come last, where nothing overrides them."""
    lists = _with_presets(baseline)
    for key, closes in (("allow", False), ("protect", True), ("frozen", True)):
        merged[key] += [_of_baseline(rule, path, baseline["mode"]) for rule in _standing_alone(lists[key], closes)]
    merged["formatted"] += [_of_baseline(rule, path, baseline["mode"]) for rule in lists["formatted"]]
    places = [(base, _of_baseline(_merged(rule), path, baseline["mode"])) for base, rule in baseline["outside"]]
    opened = [place for place in places if place[1][0][1]]
    merged["outside"] = [*opened, *merged["outside"], *(place for place in places if place not in opened)]
    for key, line in baseline["given"].items():
        if not _is_harsher(key, merged[key], baseline[key]):
            merged[key], merged["given"][key] = baseline[key], f"{path}, {line}"
    merged["programs"] |= baseline["programs"]
    merged["mcp"] |= baseline["mcp"]


def _is_harsher(key: str, value: Any, other: Any) -> bool:
    if key == "max_parallel":
        return value is not None and value < other
    return HARSHEST_FIRST[key].index(value) < HARSHEST_FIRST[key].index(other)


def _of_baseline(rule: MergedRule, path: str, mode: str) -> MergedRule:
    data, preset, _, exceptions, lapses_in_output = rule
    return data, f"{preset} in {path}" if preset else f"{path}, line {data[3]}", mode, exceptions, lapses_in_output
