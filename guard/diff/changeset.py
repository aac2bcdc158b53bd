"""`writeguard diff`: the out-of-scope paths in the work tree, the index or a range of commits."""

from __future__ import annotations

import os
import re

from guard.agents import claude
from guard.diff.worktree import Worktree
from guard.errors import GuardError
from guard.policy.boundary import Boundary, Ruling
from guard.policy.model import POLICY_FILE, NoPolicy, Policy, find_root, load_policy
from guard.scopes.pins import pinned_scopes
from parsers.machine.gitquery import query


def out_of_scope(cwd: str, is_staged: bool, span: str | None) -> list[tuple[str, Ruling]]:
    """A rename counts as a deletion and a creation, so both its ends are judged."""
    worktree = Worktree(cwd)
    if span:
        base, paths = _range(worktree, span)
        policy = _policy_at(worktree, base, cwd)
        if policy is None:
            raise GuardError(
                f"the base of {span} has no {POLICY_FILE}, and a range is judged by the policy at its base"
            )
    else:
        policy = _current_policy(worktree, cwd)
        paths = _staged(worktree) if is_staged else _unstaged(worktree, policy)
    # A range is judged alike on every machine, so pins and grants play no part in it.
    boundary = Boundary(
        policy, cwd, None if span else pinned_scopes(policy), granted_since=float("inf") if span else None
    )
    rulings = ((path, boundary.rule(f"{worktree.top}/{path}")) for path in sorted(paths))
    return [(path, ruling) for path, ruling in rulings if not ruling.is_allowed]


def _unstaged(worktree: Worktree, policy: Policy) -> list[str]:
    """Without the files that `init` makes, while git does not track them."""
    made = (policy.path, f"{policy.root}/{claude.PROJECT_FILE}")
    status = worktree.status()
    paths = [path for path, letters in status.items() if letters != "??" or f"{worktree.top}/{path}" not in made]
    for folder in set(worktree.nested(status)) - status.keys():
        paths += [f"{folder}/{path}" for path in _unstaged(Worktree(f"{worktree.top}/{folder}"), policy)]
    return paths


def _staged(worktree: Worktree) -> list[str]:
    """During `git commit -a`, a temporary index counts. In a merge, the other side's files are not new."""

    def against(commit: list[str]) -> list[str]:
        arguments = ["diff", "--cached", "--name-only", "-z", "--no-renames", "--ignore-submodules=dirty", *commit]
        answer = query(worktree.top, arguments, os.environ, index_file=os.environ.get("GIT_INDEX_FILE"))
        if answer is None:
            raise GuardError(f"git could not list the staged files in {worktree.top}")
        return answer.split("\0")[:-1]

    merged = worktree.commit_of("MERGE_HEAD")
    return list(set(against([])) & set(against([merged]))) if merged else against([])


def _range(worktree: Worktree, span: str) -> tuple[str, list[str]]:
    names = [name or "HEAD" for name in (*re.split(r"\.{2,3}", span, maxsplit=1), "")[:2]]
    start, end = commits = [worktree.commit_of(name) for name in names]
    for name, commit in zip(names, commits, strict=True):
        if not commit:
            raise GuardError(f"{name} is not a commit here; a shallow clone may need `git fetch --unshallow`")
    fork = (worktree.ask("merge-base", start, end) or start).strip()
    return start, worktree.between(fork, end)


def _policy_at(worktree: Worktree, commit: str, cwd: str) -> Policy | None:
    folder = os.path.realpath(cwd)
    while commit and len(folder) >= len(worktree.top):
        text = worktree.ask(
            "cat-file", "blob", f"{commit}:{os.path.relpath(os.path.join(folder, POLICY_FILE), worktree.top)}"
        )
        if text is not None:
            return Policy(folder, os.fsencode(text))
        folder = os.path.dirname(folder) if folder != "/" else ""
    return None


def _current_policy(worktree: Worktree, cwd: str) -> Policy:
    try:
        return load_policy(find_root(cwd))
    except NoPolicy:
        if committed := _policy_at(worktree, worktree.commit_of("HEAD"), cwd):
            return committed  # its deletion is then among the findings
        raise
