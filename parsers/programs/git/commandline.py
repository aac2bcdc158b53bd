"""What kind of thing a git command does, from its arguments alone. The hook and the fence both go by this."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property

from parsers.effects import INDEX, OBJECTS, REFS, REMOTE, SETTINGS
from parsers.programs.git.syntax import GLOBAL_OPTIONS, syntax_of
from parsers.programs.options import Options

_SYNONYMS = {"stage": "add", "init-db": "init", "submodule--helper": "submodule"}
# The subcommands that have verbs of their own, each with the verbs that only read. "" stands for none.
_READING_ACTIONS = {
    "stash": ("list", "show", "create"),
    "worktree": ("", "list"),
    "submodule": ("", "status", "summary", "foreach"),
    "sparse-checkout": ("", "list", "check-rules"),
    "bisect": ("", "log", "view", "visualize", "terms", "help"),
    "remote": ("", "show", "get-url"),
    "notes": ("", "list", "show", "get-ref"),
}
_STASH_ACTIONS = ("push", "save", "pop", "apply", "branch", "drop", "clear", "list", "show", "create", "store")
_RUNS_COMMAND = {"bisect": "run", "submodule": "foreach"}  # the words after this verb are not git's
_CHANGES = {
    **dict.fromkeys("add rm mv update-index read-tree sparse-checkout submodule".split(), INDEX),
    **dict.fromkeys("commit reset checkout switch merge rebase pull cherry-pick revert am stash fetch".split(), REFS),
    **dict.fromkeys("worktree bisect notes update-ref pack-refs filter-branch filter-repo subtree".split(), REFS),
    "fast-import": REFS,
    **dict.fromkeys(("gc", "prune", "repack", "maintenance"), OBJECTS),
    "remote": SETTINGS,
    "push": REMOTE,
    "send-pack": REMOTE,
}
_RUN_HOOKS = frozenset("commit push am cherry-pick revert merge rebase pull checkout switch worktree".split())
_LISTS_REFS = ("-l", "--contains", "--no-contains", "--merged", "--no-merged", "--points-at")
_PLAIN_MOVE_OPTIONS = ("-q", "--detach", "-b", "--no-edit", "--ff", "--ff-only", "--no-ff", "--no-stat")


class CommandLine:
    """`argv` starts with `git`, or with a dashed program such as `git-checkout`."""

    def __init__(self, argv: Sequence[str]) -> None:
        name, *words = argv
        if (program := name.rpartition("/")[2]).startswith("git-"):
            words.insert(0, program.removeprefix("git-"))
        self.global_options = GLOBAL_OPTIONS.scan(words)
        subcommand, *self.arguments = self.global_options.operands or [""]
        self.subcommand = _SYNONYMS.get(subcommand, subcommand)

    @cached_property
    def options(self) -> Options:
        """The subcommand's options, without those that a later `--no-` takes back."""
        syntax = syntax_of(self.subcommand)
        own = self.arguments
        if (verb := _RUNS_COMMAND.get(self.subcommand)) in own:
            own = own[: own.index(verb) + 1]
        options = syntax.scan(own)
        in_force: list[tuple[str, str | None]] = []
        for name, value in options.found:
            if name.startswith("--no-") and (negated := syntax.known.get(f"--{name[5:]}")):
                in_force = [found for found in in_force if found[0] != negated.name]
            in_force.append((name, value))
        options.found = in_force
        return options

    @cached_property
    def action(self) -> str:
        """The subcommand's own verb, such as the `pop` of `git stash pop`."""
        if self.subcommand not in _READING_ACTIONS:
            return ""
        first = next(iter(self.options.operands), "") if self.options.separator != 0 else ""
        return "push" if self.subcommand == "stash" and first not in _STASH_ACTIONS else first

    @property
    def operands(self) -> list[str]:
        """The operands after the action."""
        operands = self.options.operands
        return operands[1:] if self.action and operands[:1] == [self.action] else operands

    @property
    def is_query(self) -> bool:
        """Whether a subcommand that can change things is only asked to report."""
        return self.action in _READING_ACTIONS.get(self.subcommand, ()) or self.options.has("--dry-run", "--help")

    @property
    def is_forced(self) -> bool:
        return self.options.has("--force", "--discard-changes")

    @property
    def names_paths(self) -> bool:
        """Whether `checkout` or `stash` surely works on chosen files."""
        options, count = self.options, len(self.options.operands)
        if options.has("--patch", "--pathspec-from-file", "--ours", "--theirs", "--overlay", "--no-overlay"):
            return True
        if self.subcommand == "stash":
            return self.action == "push" and bool(self.operands)
        return count > (1 if options.separator is None else options.separator)

    def is_branch_move(self, is_revision: Callable[[str], bool] = lambda name: True) -> bool:
        """Whether the work tree goes to another commit, to or from a stash, or to another sparse selection.

        `is_revision` is asked about the X of `git checkout X`, which may also be a path.
        """
        name = self.subcommand
        if name == "checkout":
            if self.names_paths or not self.operands:
                return False
            is_sure = self.options.has("-b", "-B", "--orphan", "--detach", "--track") or self.operands == ["-"]
            return is_sure or is_revision(self.operands[0])
        if name == "submodule":
            return self.action == "update" and not self.is_forced
        if name == "stash":
            return self.action in ("push", "save", "pop", "apply", "branch")
        return name in ("switch", "pull", "merge", "rebase", "bisect", "sparse-checkout") and not self.is_query

    @property
    def plain_target(self) -> str:
        """The one revision of a checkout, switch or merge that can change only the files which differ in it."""
        if self.subcommand not in ("checkout", "switch", "merge") or self.words_before_subcommand():
            return ""
        if len(self.operands) != 1 or self.options.separator is not None:
            return ""
        if not self.options.has_only(*_PLAIN_MOVE_OPTIONS):
            return ""
        return "@{-1}" if self.operands == ["-"] else self.operands[0]

    def words_before_subcommand(self) -> list[str]:
        """The global options without `-C`, for running the command again in the folder that git has moved to."""
        words = []
        for name, value in self.global_options.found:
            if name != "-C":
                words += [name] if value is None else [name, value] if name == "-c" else [f"{name}={value}"]
        return words

    @property
    def runs_hooks(self) -> bool:
        return self.subcommand in _RUN_HOOKS and not self.is_query

    @property
    def change(self) -> str:
        """What it changes in the repository, apart from the work tree. `git config` is left to its own model."""
        name = self.subcommand
        if name in _CHANGES:
            return "" if self.is_query else _CHANGES[name]
        if name in ("restore", "apply"):
            return INDEX if self.options.has("--staged", "--cached", "--index", "--3way") else ""
        return REFS if self._sets_ref() else ""

    def _sets_ref(self) -> bool:
        name = self.subcommand
        if name == "reflog":
            return self.arguments[:1] in (["expire"], ["delete"], ["drop"], ["write"])
        if name == "symbolic-ref":
            return len(self.operands) > 1 or self.options.has("-d")
        if name == "branch" and self.options.has("-u", "--unset-upstream", "--edit-description"):
            return True
        if name == "tag" and self.options.has("-v", "-n"):
            return False
        return name in ("branch", "tag", "replace") and bool(self.operands) and not self.options.has(*_LISTS_REFS)

    @property
    def drops(self) -> bool:
        """Whether the command may delete a branch, a tag or a stash, or move a branch off its commits."""
        name = self.subcommand
        if name == "stash":
            return self.action in ("drop", "clear")
        if name in ("branch", "tag"):
            return self.options.has("--delete", "--force", "--move", "--copy")
        if name in ("checkout", "switch", "worktree"):
            return self.options.has("-B", "-C")
        return name in ("reset", "rebase", "update-ref", "reflog", "filter-branch", "filter-repo") and bool(self.change)
