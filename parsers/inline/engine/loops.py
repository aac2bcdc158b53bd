"""Loops over items, which may be replaced or added while the loop runs."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import partial

from parsers import limits
from parsers.inline.engine.flow import Action, Flow, JumpKind
from parsers.inline.engine.values import Stepwise, Unknown, Unordered, Value, either, is_same

MOST_ADDED_ITEMS = 200  # items that a loop adds to its own list, and that get a round each
Round = Callable[[Value], object]
MakeItem = Callable[[Value, Value], Value]  # from a position or a key, and what is there


def member_itself(place: Value, member: Value) -> Value:
    return member


class View:
    """The list or dictionary that a loop's items come from, one for each of its members."""

    def __init__(self, source: Value, make: MakeItem, sees_additions: bool) -> None:
        self.source = source
        self._make = make
        self.sees_additions = sees_additions
        self._members = list(source.items() if isinstance(source, dict) else enumerate(source))

    def __len__(self) -> int:
        return len(self._members)

    def up_to_date(self, index: int, item: Value) -> Value:
        """The old member stays a choice, since a change to the size may have moved it."""
        place, old = self._members[index]
        is_there = place in self.source if isinstance(self.source, dict) else place < len(self.source)
        if not is_there or self.source[place] is old:
            return item
        return self._make(place, either([old, self.source[place]]))

    def addition(self, place: int) -> tuple[Value, Value]:
        """The member, and the item that is made of it."""
        if isinstance(self.source, dict):
            key = list(self.source)[place]
            return key, self._make(key, self.source[key])
        return self.source[place], self._make(place, self.source[place])


def run_loop(flow: Flow, iterable: Value, one_round: Round, otherwise: Action | None) -> None:
    def run_round(item: Value) -> None:
        flow.catching(JumpKind.CONTINUE, lambda: one_round(item))

    if isinstance(iterable, list):
        _unroll_list(flow, iterable, run_round)
    elif isinstance(iterable, Stepwise):
        _unroll(flow, iterable.items(), run_round, is_sure=False, is_unordered=False)
    else:
        items = flow.library.items_of(iterable)
        _unroll_list(flow, items, run_round, flow.library.has_sure_size(iterable))
    if otherwise:
        flow.maybe(otherwise)


def _unroll_list(flow: Flow, items: list[Value], run_round: Round, has_sure_source: bool = True) -> None:
    _, view = flow.library.views.get(id(items), (None, None))
    if view is None or len(view) != len(items):
        view = View(items, member_itself, sees_additions=True)
    current = (view.up_to_date(index, item) for index, item in enumerate(list(items)))
    is_sure = has_sure_source and type(items) is list and flow.library.has_sure_size(items)
    _unroll(flow, current, run_round, is_sure, isinstance(items, Unordered))
    _unroll_additions(flow, view, run_round)


def _unroll_additions(flow: Flow, view: View, run_round: Round) -> None:
    """The loop also comes to the items that it adds, as in a queue of folders."""
    added: list[Value] = []
    place, size = len(view), len(view.source)
    while place < len(view.source):
        member, item = view.addition(place)
        is_stand_in = (id(view.source), place) in flow.library.stand_ins
        place += 1
        if is_stand_in and place <= size:  # a stand-in may lie ahead; following those of its own round would never end
            _unroll(flow, [item], run_round, is_sure=False, is_unordered=True)
        if is_stand_in or not view.sees_additions:
            continue
        if isinstance(member, Unknown) or len(added) >= MOST_ADDED_ITEMS or not flow.world.can_unroll:
            flow.repeat(partial(run_round, Unknown("an item that the loop adds")))
            return
        if not any(is_same(member, earlier) for earlier in added):  # or one that may be added would never end it
            flow.outliving_jumps(partial(run_round, item))
        added.append(member)


def _unroll(flow: Flow, items: Iterable[Value], run_round: Round, is_sure: bool, is_unordered: bool) -> None:
    for count, item in enumerate(items):
        if count >= limits.LOOP.most or not flow.world.can_unroll:
            flow.repeat(partial(run_round, Unknown(f"a loop {limits.LOOP}")))
            return
        if is_sure:
            run_round(item)
        elif is_unordered and isinstance(item, Unknown):
            flow.repeat(partial(run_round, item))
        else:
            flow.outliving_jumps(partial(run_round, item))
