"""Agents, a user, commits, pins, restores and undos in any order. TEST_RESTORE_EXAMPLES=500 searches deeper."""

import itertools
import os
import shutil
import sys
import time

import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from guard.changes.recorder import Recorder
from guard.changes.states import TICK
from guard.policy.boundary import Boundary
from guard.policy.model import load_policy
from tests.guard.changes.talk import SCOPES, Talk, files_in, replaced_contents, restore, undo, user

IGNORED = ".env"
PATHS = st.sampled_from(["README.md", "notes.txt", "docs/new", "a/x", "b/x", "b/new", "src/app.py", IGNORED])
CHANGES = st.lists(
    st.tuples(st.sampled_from(["write", "append", "remove", "rename"]), PATHS, PATHS), min_size=1, max_size=2
)
AGENTS = st.sampled_from([0, 1])
SCOPE = st.sampled_from(["a", "b", None])


class Agent:
    def __init__(self, talk, pin):
        self.talk = talk
        self.pin = pin
        self.call = None
        self.scopes = set()  # that were open to it when its call began
        self.has_unended_call = False


class Checkout(RuleBasedStateMachine):
    project = None

    def __init__(self):
        super().__init__()
        self.project.sh("git reset -q --hard start; git clean -qfdx; echo old > notes.txt; echo KEY=1 > .env")
        shutil.rmtree(self.project.state / "projects", ignore_errors=True)
        shutil.rmtree(self.project.state / "conversations", ignore_errors=True)
        time.sleep(2 * TICK / 10**9)
        self.numbers = itertools.count()

    def contents(self, path):
        file = self.project.root / path
        return file.read_bytes() if file.exists() else None

    def tree(self):
        return {path: contents for path, (contents, _) in files_in(self.project.root).items()}

    def change(self, action, path, other):
        """Returns the paths that changed, with what they held."""
        before = {name: self.contents(name) for name in (path, other)}
        text = f"text {next(self.numbers)} ".encode()
        if action in ("write", "append"):
            self.project.write(path, (before[path] or b"") + text if action == "append" else text)
        elif before[path] is not None and action == "remove":
            (self.project.root / path).unlink()
        elif before[path] is not None:
            (self.project.root / other).parent.mkdir(exist_ok=True)
            (self.project.root / path).rename(self.project.root / other)
        return {name: held for name, held in before.items() if held != self.contents(name)}

    def check_nothing_is_lost(self, before):
        """All that the tree held is still in it, or among the replaced files."""
        assert set(before.values()) <= set(self.tree().values()) | replaced_contents(self.project)


class OverlappingCalls(Checkout):
    """The model knows who really wrote each file, which the guard has to work out."""

    def __init__(self):
        super().__init__()
        self.project_pin = None
        self.rightful = {}  # the paths that restore must leave as they are: the user's edits, and work in scope
        self.touched = set()  # by a stray write, so that what restore owes them is no longer simple
        self.owed = {}  # what restore must bring back
        self.strays = {}  # the same, for the call that is running

    @initialize(pins=st.sampled_from([("a", "b"), ("a", None), (None, None)]), first=CHANGES, second=CHANGES)
    def start(self, pins, first, second):
        """Hypothesis turns rules off at random, so each run opens with work that a restore must tell apart."""
        self.agents = [Agent(Talk(self.project, f"s{n}", f"@scope:{pin or 'all'}"), pin) for n, pin in enumerate(pins)]
        self.two_calls_at_once([("write", "a/x", "a/x")], [("write", "b/new", "b/new"), *second])
        self.a_whole_call(0, first)

    def is_quiet(self):
        return not any(agent.call for agent in self.agents)

    def open_scopes(self, agent):
        return {"src", *(name for name in "ab" if agent.pin in (None, name) and self.project_pin in (None, name))}

    def forget(self, paths):
        for path in paths:
            for promises in (self.rightful, self.owed, self.strays):
                promises.pop(path, None)

    @rule(changes=CHANGES)
    def the_user_edits(self, changes):
        """During a call the guard cannot tell the user from the agent, and promises only to keep what it replaces."""
        for change in changes:
            changed = self.change(*change)
            self.forget(changed)
            if self.is_quiet():
                self.rightful |= {path: self.contents(path) for path in changed}
            else:
                self.owed.clear()

    @rule(number=AGENTS)
    def a_call_begins(self, number):
        agent = self.agents[number]
        agent.has_unended_call = agent.has_unended_call or bool(agent.call)
        agent.call, agent.scopes = agent.talk.begin(), self.open_scopes(agent)
        if agent.has_unended_call or self.agents[1 - number].call:
            self.forget(list(self.strays))

    @precondition(lambda self: not self.is_quiet())
    @rule(number=AGENTS, changes=CHANGES)
    def a_call_writes(self, number, changes):
        agent = self.agents[number] if self.agents[number].call else self.agents[1 - number]
        is_alone = not agent.has_unended_call and sum(bool(other.call) for other in self.agents) == 1
        for change in changes:
            changed = self.change(*change)
            is_fresh = not changed.keys() & {*self.owed, *self.strays, *self.touched}
            self.forget(changed)
            if all(path.partition("/")[0] in agent.scopes for path in changed):
                self.rightful |= {path: self.contents(path) for path in changed if is_fresh}
                continue
            self.touched |= changed.keys()
            is_litter = changed.get(IGNORED, b"") is None  # a new ignored file is not reported
            if is_alone and is_fresh and not is_litter and change[0] != "rename":
                self.strays |= changed

    @precondition(lambda self: not self.is_quiet())
    @rule(number=AGENTS)
    def a_call_ends(self, number):
        agent = self.agents[number] if self.agents[number].call else self.agents[1 - number]
        blamed = agent.talk.end(agent.call).blamed
        assert self.strays.keys() <= blamed
        self.owed |= self.strays
        self.strays = {}
        agent.call = None
        if agent.has_unended_call:
            self.a_turn_ends(self.agents.index(agent))

    @rule(number=AGENTS, changes=CHANGES)
    def a_whole_call(self, number, changes):
        self.a_call_begins(number)
        self.a_call_writes(number, changes)
        self.a_call_ends(number)

    @rule(first=CHANGES, second=CHANGES)
    def two_calls_at_once(self, first, second):
        self.a_call_begins(0)
        self.a_call_begins(1)
        self.a_call_writes(0, first)
        self.a_call_writes(1, second)
        self.a_call_ends(0)
        self.a_call_ends(1)

    @rule(number=AGENTS, mine=CHANGES, theirs=CHANGES)
    def the_user_edits_just_before_a_call(self, number, mine, theirs):
        self.the_user_edits(mine)
        self.a_whole_call(number, theirs)

    @rule(number=AGENTS, path=PATHS)
    def an_edit(self, number, path):
        if self.agents[number].talk.edit(path, f"edit {next(self.numbers)} "):
            self.forget([path])
            self.rightful[path] = self.contents(path)

    @rule(number=AGENTS)
    def a_turn_ends(self, number):
        agent = self.agents[number]
        agent.talk.stop()
        if agent.call:
            self.forget(list(self.strays))
        agent.call, agent.has_unended_call = None, False

    @rule(number=AGENTS, pin=SCOPE)
    def a_prompt(self, number, pin):
        agent = self.agents[number]
        if not agent.talk.prompt(f"@scope:{pin or 'all'}").is_blocked:
            self.forget(list(self.strays) if agent.call else [])
            agent.pin, agent.call, agent.has_unended_call = pin, None, False

    @rule(pin=SCOPE)
    def the_user_pins(self, pin):
        assert user(self.project, "scope", *(["use", pin] if pin else ["clear"])).status == 0
        self.project_pin = pin

    @precondition(is_quiet)
    @rule()
    def the_user_commits(self):
        self.project.sh("git add -A; git commit -q --allow-empty -m all")
        self.rightful = {path: contents for path, contents in self.tree().items() if path != IGNORED}
        self.owed, self.touched = {}, set()

    @precondition(is_quiet)
    @rule()
    def the_user_dismisses(self):
        assert user(self.project, "restore", "--dismiss").status == 0
        self.rightful, self.owed, self.touched = self.tree(), {}, set()

    @rule(path=PATHS)
    def the_user_restores_by_name(self, path):
        before = self.tree()
        restore(self.project, path)
        self.check_nothing_is_lost(before)
        changed = [name for name in {*before, *self.tree()} if before.get(name) != self.contents(name)]
        self.forget([path, *changed])
        self.touched.update(changed)

    @rule(options=st.sampled_from([[], [], ["--session", "s0"]]))
    def the_user_restores(self, options):
        before = self.tree()
        done = restore(self.project, *options)
        assert done.status in (0, 1), done.text
        self.check_nothing_is_lost(before)
        assert self.rightful == {path: self.contents(path) for path in self.rightful}, done.text
        if not options:
            assert self.owed == {path: self.contents(path) for path in self.owed}, done.text
            self.owed = {}
        if not self.is_quiet():
            self.forget([path for path in self.strays if before.get(path) != self.contents(path)])

    @precondition(is_quiet)
    @rule()
    def the_user_undoes(self):
        before = self.tree()
        assert undo(self.project).status in (0, 1)
        self.check_nothing_is_lost(before)
        changed = [name for name in {*before, *self.tree()} if before.get(name) != self.contents(name)]
        self.forget(changed)
        self.touched.update(changed)

    def teardown(self):
        if hasattr(self, "agents") and not sys.exc_info()[0]:
            self.the_user_restores([])


class WholeTurns(Checkout):
    """Two conversations take turns with every kind of call, and the user works between those."""

    def __init__(self):
        super().__init__()
        self.project.set_policy('unsaved = "warn"', base='allow = ["**"]\n')
        self.talks = [Talk(self.project, f"s{number}", prompt="go" * number) for number in range(2)]
        self.users_files = self.tree()  # each as the user last left it
        self.touched = set()  # by an agent
        self.unsettled = set()  # the user has built on an agent's work there, so no undo can tell what is theirs
        self.moves = []

    @initialize(changes=CHANGES)
    def start(self, changes):
        self.an_opaque_call(0, changes)

    def agent_changes(self, changes):
        for change in changes:
            changed = self.change(*change)
            self.touched.update(changed)
            if change[0] == "rename":
                self.moves.append(set(changed))

    @rule(changes=CHANGES)
    def the_user_edits(self, changes):
        for path in (path for change in changes for path in self.change(*change)):
            self.users_files[path] = self.contents(path)
            if path in self.touched and self.contents(path) is None:
                self.unsettled.add(path)
            for _ in self.moves:
                self.unsettled.update(*(move for move in self.moves if move & {path, *self.unsettled}))
        time.sleep(TICK / 10**9)

    @rule(number=AGENTS, changes=CHANGES)
    def an_opaque_call(self, number, changes):
        call = self.talks[number].begin()
        self.agent_changes(changes)
        self.talks[number].end(call)

    @rule(number=AGENTS, path=PATHS)
    def an_edit(self, number, path):
        assert self.talks[number].edit(path, f"edit {next(self.numbers)} ")
        self.touched.add(path)

    @rule(number=AGENTS, path=PATHS)
    def a_command_that_is_read(self, number, path):
        self.talks[number].do(f"rm -f {path}")
        self.touched.add(path)

    @rule(number=AGENTS, changes=CHANGES, mine=PATHS)
    def a_fenced_command(self, number, changes, mine):
        """As its supervisor records it. The user edits another file meanwhile."""
        root = self.project.root
        recorder = Recorder.for_command(Boundary(load_policy(str(root)), str(root)), f"s{number}", "", "make")
        for action, path, other in changes:
            if action == "rename":
                recorder.before_rename(f"{root}/{path}", f"{root}/{other}")
            else:
                recorder.before_change(f"{root}/{path}", is_lost=action != "append")
            self.agent_changes([(action, path, other)])
        if not any(mine in change for change in changes):
            self.the_user_edits([("append", mine, mine)])
        recorder.finish()
        recorder.close()

    @rule(number=AGENTS)
    def a_turn_ends(self, number):
        self.talks[number].stop()
        if number:
            self.talks[number].prompt()

    @rule(number=AGENTS)
    def an_agent_commits(self, number):
        self.talks[number].do("git add -A; git commit -q --allow-empty -m all")

    @rule(takes_it_back=st.booleans())
    def the_user_undoes(self, takes_it_back):
        before = self.tree()
        done = undo(self.project)
        self.check_nothing_is_lost(before)
        if takes_it_back and "--call" in done.text:
            assert undo(self.project, "--call", done.text.split()[-1]).status == 0
            assert self.tree() == before, done.text

    @invariant()
    def no_content_that_the_user_wrote_is_lost(self):
        kept = {path.read_bytes() for path in self.project.state.glob("projects/*/**/copies/*")}
        kept |= {*self.tree().values(), *replaced_contents(self.project), None}
        for contents in set(self.users_files.values()) - kept:
            name = self.project.sh("git hash-object --stdin", stdin=contents.decode())
            self.project.sh(f"git cat-file -e {name}")

    def teardown(self):
        """Undoing every turn gives back the user's files, byte for byte."""
        if sys.exc_info()[0]:
            return
        told = []
        while "  " in (text := undo(self.project).text).partition("\n")[2]:
            told.append(text)
            assert len(told) < 40, "".join(told[-3:])
        paths = {*self.users_files, *self.tree()} - self.unsettled
        assert {path: self.contents(path) for path in paths} == {path: self.users_files.get(path) for path in paths}, (
            "".join(told)
        )
        self.no_content_that_the_user_wrote_is_lost()


@pytest.mark.parametrize("machine", [OverlappingCalls, WholeTurns])
def test_the_users_files_come_back_and_none_of_their_content_is_lost(project, machine):
    project.set_policy(SCOPES)
    project.sh("rm src/docs-link; mkdir a b; echo a > a/x; echo b > b/x; echo .env > .gitignore; git add -A")
    project.sh("git rm -q --cached notes.txt; git commit -qm scopes; git tag start")
    Checkout.project = project
    examples = int(os.environ.get("TEST_RESTORE_EXAMPLES", 9))
    chosen = settings(
        phases=[Phase.generate], max_examples=examples, stateful_step_count=12, suppress_health_check=list(HealthCheck)
    )
    run_state_machine_as_test(machine, settings=chosen)
