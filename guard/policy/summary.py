"""What is writable, in a few words."""

from __future__ import annotations

from guard.policy.model import Policy
from guard.policy.patterns import ANY_NAME, Patterns, Rule
from guard.policy.pin import Pins
from parsers.text import holes

MOST_LISTED = 20
MOST_NAMES = 6  # of the closed patterns that hold at any depth
# What each preset closes, and what it freezes.
_PRESET_WORDS = {
    "secrets": ("credentials", ".env files and certificates"),
    "ci": ("CI", ""),
    "git": (".git and its hooks", ""),
    "agents": ("agents' hooks", ""),
    "migrations": ("", "migrations"),
}


def writable(policy: Policy, allow_lists: list[Patterns], pins: Pins, is_brief: bool) -> str:
    rules = [rule for patterns in allow_lists for rule in patterns.rules]
    included = [rule for rule in rules if rule.includes]
    closed = [rule for rule in rules if not rule.includes] + [rule for rule in policy.protect.rules if rule.includes]
    frozen = [rule for rule in policy.frozen.rules if rule.includes]
    if is_brief:
        closed, frozen = [], []
    if pins.by_place:
        places = _pinned_places(policy, pins)
        opened = [text for place in places for text in _allowed_in(place, included, policy)]
        closed += [rule for pin in pins.by_place for rule in pin.places.rules if not rule.includes]
        closed = [rule for rule in closed if any(_may_meet(rule, place) for place in places)]
        frozen = [rule for rule in frozen if any(_may_meet(rule, place) for place in places)]
    else:
        opened = ["the project"] if any(rule.is_everything for rule in included) else [rule.text for rule in included]
        opened += [base for base, patterns in policy.outside if patterns.rules[0].includes]
    if not opened:
        return "nothing"
    limits = [f"{words} {_in_words(rules)}" for words, rules in (("not", closed), ("only new", frozen)) if rules]
    return f"{_listed(opened)} ({'; '.join(limits)})" if limits else _listed(opened)


def _in_words(rules: list[Rule]) -> str:
    """A preset's patterns are summed up in a word or two."""
    own = _patterns_in_words([rule for rule in rules if not rule.preset])
    presets = dict.fromkeys(_PRESET_WORDS[rule.preset][rule.includes] for rule in rules if rule.preset)
    return ", ".join(filter(None, [own, *presets]))


def _patterns_in_words(rules: list[Rule]) -> str:
    """A long list of names must not push the places out."""
    places = [rule.text.removeprefix("!") for rule in rules if rule.is_anchored]
    names = [rule.text.removeprefix("!") for rule in rules if not rule.is_anchored]
    if len(names) <= MOST_NAMES:
        return _listed([rule.text.removeprefix("!") for rule in rules])
    rest = f"{' '.join(names[:MOST_NAMES])} and {len(names) - MOST_NAMES} more names"
    return f"{_listed(places)} {rest}".lstrip()


def _pinned_places(policy: Policy, pins: Pins) -> list[Rule]:
    """The pinned places that no other pin closes."""
    layers = []
    for pin in pins.by_place:
        named = [policy.allow, *(policy.scopes[name].allow for name in pin.scopes)] if pin.scopes else []
        layers.append([rule for patterns in (pin.places, *named) for rule in patterns.rules if rule.includes])
    places = layers[0]
    for inner in layers[1:]:
        kept = [rule for rule in inner if any(_may_meet(rule, place) and not _holds(rule, place) for place in places)]
        places = kept + [place for place in places if any(_holds(rule, place) for rule in inner)]
    return places


def _allowed_in(place: Rule, included: list[Rule], policy: Policy) -> list[str]:
    if not place.is_anchored and any(rule.is_everything for rule in included):
        return [place.text]
    excluding = policy.allow.deciding(sample_of(place))
    if excluding and not excluding.includes:
        included = [rule for rule in included if not _holds(rule, place)]
    if any(_holds(rule, place) for rule in included):
        return [place.text]
    meeting = [rule for rule in included if _may_meet(rule, place)]
    return [rule.text if _holds(place, rule) else f"{rule.text} in {place.text}" for rule in meeting]


def sample_of(rule: Rule) -> str:
    """A path that stands for all that the rule matches."""
    prefix = rule.literal_prefix
    if prefix and rule.text.lstrip("!/") == prefix:
        return prefix
    return f"{prefix}/{ANY_NAME}".lstrip("/")


def _holds(outer: Rule, inner: Rule) -> bool:
    return outer.text == inner.text or outer.covers(sample_of(inner))


def _may_meet(rule: Rule, place: Rule) -> bool:
    prefix = place.literal_prefix
    if sample_of(place) == prefix:
        return rule.covers(prefix) or _holds(place, rule)
    return rule.may_cover(f"{prefix}/{holes.DEEP}".lstrip("/"))


def _listed(texts: list[str]) -> str:
    texts = list(dict.fromkeys(texts))
    shown = " ".join(texts[:MOST_LISTED])
    if len(texts) > MOST_LISTED:
        return f"{shown} and {len(texts) - MOST_LISTED} more"
    return shown
