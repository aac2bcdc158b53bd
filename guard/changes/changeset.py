"""`writeguard diff`: the out-of-scope paths in the work tree, the index or a range of commits."""

from __future__ import annotations

import copy
import os
import re
import tempfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

from guard.changes import plumbing, states
from guard.changes.states import ABSENT
from guard.changes.worktree import Worktree
from guard.clients.registry import NAMES, adapter_named
from guard.common import GuardError, environment
from guard.conversation.pins import pinned_scopes
from guard.conversation.scope_names import pin_named
from guard.policy import POLICY_FILE, NoPolicy
from guard.policy.boundary import Boundary
from guard.policy.model import Policy, find_root, ignores_case, load_policy
from guard.policy.patterns import Ruling
from guard.policy.pin import PACKAGE_MANAGERS, Pins

# The endings of the files that name a workspace's packages.
_MANIFESTS = (
    *("package.json", "pnpm-workspace.yaml", "deno.json", "deno.jsonc", "pyproject.toml", "Cargo.toml"),
    *("go.mod", "go.work", "pom.xml", ".gradle", ".gradle.kts", ".csproj", ".fsproj", ".vbproj"),
)
_NO_GRANTS = float("inf")


@dataclass
class Outcome:
    """A rename counts as a deletion and a creation, so both its ends are judged."""

    refused: list[tuple[str, Ruling]]
    note: str = ""


def check_work_tree(cwd: str, is_staged: bool, scope: Sequence[str]) -> Outcome:
    worktree = Worktree(cwd)
    policy = _current_policy(worktree, cwd)
    paths = _staged(worktree) if is_staged else _unstaged(worktree, policy)
    if scope:
        present = {path: "" for path in paths if worktree.signature(path)}
        pins = _pins(worktree, policy, cwd, scope, worktree.commit_of("HEAD"), present)
    else:
        pins = pinned_scopes(policy)
    return Outcome(_refused(Boundary(policy, cwd, pins), worktree, paths, worktree.commit_of("HEAD")))


def check_range(cwd: str, span: str, scope: Sequence[str]) -> Outcome:
    """A range is judged alike on every machine, so stored pins and grants play no part in it."""
    worktree = Worktree(cwd)
    base, end = _commits(worktree, span)
    start = (worktree.ask("merge-base", base, end) or base).strip()
    changes = worktree.between(start, end)
    paths, note = set(changes), ""
    policy = _policy_at(worktree, base, cwd)
    if policy is None:
        policy = _policy_at(worktree, end, cwd)
        if policy is None:
            raise GuardError(f"neither end of {span} has a {POLICY_FILE}; commit the one that `writeguard init` makes")
        paths -= {os.path.relpath(place, worktree.top) for place in _made_by_init(policy)}
        note = (
            f"This range adds the first {POLICY_FILE}, so its other changes are judged by that. "
            "Review the policy itself, and any hook settings that come with it."
        )
    added = {path: version for path, (_, version) in changes.items() if version != ABSENT}
    pins = _pins(worktree, policy, cwd, scope, base, added) if scope else None
    return Outcome(_refused(Boundary(policy, cwd, pins, granted_since=_NO_GRANTS), worktree, paths, start), note)


def _refused(boundary: Boundary, worktree: Worktree, paths: Iterable[str], base: str) -> list[tuple[str, Ruling]]:
    """A file is frozen if the base commit has it."""
    tree = cache(partial(worktree.tree, base))
    boundary = boundary.with_existing(lambda place: place.removeprefix(f"{worktree.top}/") in tree())
    rulings = ((path, boundary.rule(f"{worktree.top}/{path}", programs=PACKAGE_MANAGERS)) for path in sorted(paths))
    return [(path, ruling) for path, ruling in rulings if not ruling.is_allowed]


def _made_by_init(policy: Policy) -> set[str]:
    adapters = [adapter_named(name) for name in NAMES]
    files = {file for adapter in adapters for file in (adapter.PROJECT_FILE, adapter.SHARED_FILE) if file}
    return {policy.path, *(f"{policy.root}/{file}" for file in files)}


def _unstaged(worktree: Worktree, policy: Policy) -> list[str]:
    """Without the files that `init` makes, while git does not track them."""
    files, made = worktree.status().files, _made_by_init(policy)
    untracked = {path for path, state in files.items() if state.staged == ABSENT and state.head == ABSENT}
    paths = set(files) - {path for path in untracked if f"{worktree.top}/{path}" in made}
    paths -= {path for path in paths if worktree.is_linked_worktree(path)}
    paths -= set(worktree.unchanged_in_lfs([path for path in paths if files[path].staged == files[path].head]))
    paths.update(path for path, version in worktree.overlooked().items() if _differs(worktree, path, version))
    for folder in set(worktree.submodules()) - paths:
        paths.update(f"{folder}/{path}" for path in _unstaged(Worktree(f"{worktree.top}/{folder}"), policy))
    return list(paths)


def _differs(worktree: Worktree, path: str, version: str) -> bool:
    name = states.name_in(version)
    place = f"{worktree.top}/{path}"
    if not name or not (os.path.isfile(place) or os.path.islink(place)):
        return bool(name)
    return states.name_in(states.version_of(states.contents_of(place), 0, len(name))) != name


def _staged(worktree: Worktree) -> list[str]:
    """During `git commit -a`, a temporary index counts. In a merge, the other side's files are not new."""
    arguments = ["diff", "--cached", "--name-only", "-z", "--no-renames", "--ignore-submodules=dirty"]
    index = environment.variable("GIT_INDEX_FILE")
    paths = worktree.listing(*arguments, index_file=index)
    if merged := worktree.commit_of("MERGE_HEAD"):
        return list(set(paths) & set(worktree.listing(*arguments, merged, index_file=index)))
    return paths


def _commits(worktree: Worktree, span: str) -> list[str]:
    """The two ends of `A..B` or `A...B`. One that is left out is HEAD."""
    start, _, end = re.sub(r"\.{3}", "..", span, count=1).partition("..")
    commits = []
    for name in (start or "HEAD", end or "HEAD"):
        commit = worktree.commit_of(name)
        if not commit:
            raise GuardError(f"{name} is not a commit here; a shallow clone may need `git fetch --unshallow`")
        commits.append(commit)
    return commits


def _pins(worktree: Worktree, policy: Policy, cwd: str, words: Sequence[str], base: str, added: dict[str, str]) -> Pins:
    """The words mean what they did at the base, so that a change cannot widen its scope by renaming a package.

    They are looked up in a stand-in for the base's tree, to which the `added` files come where it has none. An added
    file with no version is read from the work tree.
    """
    if all(word in policy.scopes for word in words):
        return Pins([pin_named(policy, cwd, words, "--scope")])
    tree = added | worktree.tree(base)
    names = {os.path.basename(os.path.normpath(word)) for word in words}
    with tempfile.TemporaryDirectory() as folder:
        top = os.path.realpath(f"{folder}/top")
        manifests = {path: version for path, version in tree.items() if path.endswith(_MANIFESTS)}
        if committed := {path: version for path, version in manifests.items() if states.name_in(version)}:
            plumbing.write_out(worktree.top, committed, top)
        here = top + os.path.realpath(cwd).removeprefix(worktree.top)
        _lay_out({here, *(os.path.dirname(f"{top}/{path}") for path in tree)})
        for path, version in tree.items():
            _stand_in(
                worktree, top, path, version, is_wanted=os.path.basename(path) in names or path.endswith(_MANIFESTS)
            )
        stand_in = copy.copy(policy)
        stand_in.root = top + policy.root.removeprefix(worktree.top)
        inside = [top + word[len(worktree.top) :] if word.startswith(f"{worktree.top}/") else word for word in words]
        return Pins([pin_named(stand_in, here, inside, "--scope")])


def _lay_out(folders: set[str]) -> None:
    for folder in folders:
        if os.path.realpath(folder) == folder and not os.path.isfile(folder):
            os.makedirs(folder, exist_ok=True)


def _stand_in(worktree: Worktree, top: str, path: str, version: str, is_wanted: bool) -> None:
    place, source = Path(top, path), Path(worktree.top, path)
    if not is_wanted or os.path.lexists(place) or place.parent.resolve() != place.parent:
        return
    is_new_manifest = not version and path.endswith(_MANIFESTS) and source.is_file()
    place.write_bytes(source.read_bytes() if is_new_manifest else b"")


def _policy_at(worktree: Worktree, commit: str, cwd: str) -> Policy | None:
    folder = Path(cwd).resolve()
    for root in (folder, *folder.parents):
        if not commit or not root.is_relative_to(worktree.top):
            break
        source = worktree.blob(f"{commit}:{(root / POLICY_FILE).relative_to(worktree.top)}")
        if source is not None:
            return Policy(str(root), source, ignores_case(str(root)))
    return None


def _current_policy(worktree: Worktree, cwd: str) -> Policy:
    try:
        return load_policy(find_root(cwd))
    except NoPolicy:
        if committed := _policy_at(worktree, worktree.commit_of("HEAD"), cwd):
            return committed  # its deletion is then among the findings
        raise
