"""Reading find's arguments: those of GNU's and BSD's, and of bfs, which Claude Code puts in their place."""

from __future__ import annotations

import re

from parsers.machine import FILE
from parsers.model import lines_of
from parsers.model.call import Call
from parsers.programs import without_groups
from parsers.programs.find import terms
from parsers.programs.find.actions import Actions
from parsers.programs.find.predicates import Dialect, depth_test, kinds_of, make_test
from parsers.programs.find.terms import Names, Progress, Term
from parsers.programs.options import is_bsd
from parsers.text import globbing, holes

EXECUTES = ("-exec", "-execdir", "-ok", "-okdir")
DELETES = ("-delete", "-rm")
WRITES_FILE = ("-fprint", "-fprint0", "-fprintf", "-fls")
_PRINTS = ("-print", "-print0", "-printf", "-ls")
_TAKES_VALUE = frozenset(
    """
    -name -iname -path -ipath -wholename -iwholename -lname -ilname -regex -iregex -regextype -type -xtype -size -perm
    -user -group -uid -gid -links -inum -samefile -fstype -used -atime -ctime -mtime -amin -cmin -mmin -anewer -cnewer
    -mnewer -Bnewer -maxdepth -mindepth -printf -fprint -fprint0 -fprintf -fls -context -Btime -Bmin -flags
    -xattrname -since
    """.split()
)
_OTHER_TESTS = "-true -false -empty -readable -writable -executable -nouser -nogroup -hidden".split()
# Settings say how to walk, and hold for every path.
_SETTINGS = ("-maxdepth", "-mindepth", "-depth", "-follow", "-regextype", "-nohidden", "-xdev", "-mount", "-noleaf")
_QUIET_SETTINGS = ("-daystart", "-warn", "-nowarn", "-ignore_readdir_race", "-noignore_readdir_race")
_DIALECTS = dict.fromkeys(("posix-extended", "posix-egrep", "egrep"), Dialect.EXTENDED)
_ENDS_TERM = ("-o", "-or", ",", ")")


class Expression:
    """The term to evaluate on each path, and how to walk."""

    def __init__(self, call: Call, actions: Actions, progress: Progress) -> None:
        self.starts: list[str] = []
        self.follows_links = False
        self.follows_starts = False
        self.is_post_order = False
        self.least_depth = 0
        self.most_depth: int | None = None
        self.unknown_words: list[str] = []  # each a test, an action or a setting that is not listed here
        self.exclusions: list[Term] = []  # what they hold for is left out, with all below it
        self._call = call
        self._actions = actions
        self._progress = progress
        self._pending = call.arguments[::-1]
        self._dialect = Dialect.BASIC if is_bsd(call) else Dialect.EMACS
        self._has_action = False
        self._read_flags()
        while self._pending and not (self._next().startswith("-") or self._next() in ("(", "!")):
            self.starts.append(self._pop())
        self.term = self._any()
        if not self._has_action:
            if "," in call.arguments:  # GNU's find may then swap the comma's two sides
                self.unknown_words.append(",")
            self.term = terms.all_of([self.term, terms.action(actions.printer("-print"))], progress)

    def _next(self) -> str:
        return self._pending[-1] if self._pending else ""

    def _pop(self) -> str:
        return self._pending.pop() if self._pending else ""

    def _read_flags(self) -> None:
        while re.fullmatch(r"-[EHLPXdsx]*f?|--|-[Oj]\d*|-[DS]", self._next()):
            flag = self._pop()
            if flag in ("-D", "-S"):
                self._pop()
            if flag.endswith("f"):
                self.starts.append(self._pop())
            if "E" in flag:
                self._dialect = Dialect.EXTENDED
            self.follows_links |= "L" in flag
            self.follows_starts |= "H" in flag
            self.is_post_order |= "d" in flag

    def _any(self) -> Term:
        choices = [self._all()]
        while self._next() in ("-o", "-or", ","):
            if self._pop() == ",":  # what came before is evaluated, and its answer dropped
                before = terms.any_of(choices, self._progress)
                choices = [terms.all_of([before, terms.constant(False)], self._progress)]
            choices.append(self._all())
        return terms.any_of(choices, self._progress)

    def _all(self) -> Term:
        parts = []
        while self._pending and self._next() not in _ENDS_TERM:
            if self._next() in ("-a", "-and"):
                self._pop()
            else:
                parts.append(self._primary())
        return terms.all_of(parts, self._progress)

    def _primary(self) -> Term:
        nested = self._call.world.nested
        word = self._pop()
        if word in ("!", "-not") and self._pending:
            return terms.negation(nested(self._primary))
        if word == "(":
            group = nested(self._any)
            self._pop()
            return group
        if word == "-exclude":
            self.exclusions.append(nested(self._primary))
            return terms.constant(True)
        if word in EXECUTES:
            return self._execution(word)
        if word == "-depth" and re.fullmatch(r"[-+]?[0-9]{1,9}", self._next()):
            return terms.condition(depth_test(self._pop()))
        if word == "-files0-from":
            self.starts += lines_of(self._call.instructions(self._pop()), "\0")
            return terms.constant(True)
        value = self._pop() if word in _TAKES_VALUE or word.startswith("-newer") else ""
        if word == "-d":
            word = "-depth"
        if word in _SETTINGS or word in _QUIET_SETTINGS:
            self._set(word, value)
            return terms.constant(True)
        return self._action(word, value) or self._condition(word, value)

    def _set(self, word: str, value: str) -> None:
        is_number = re.fullmatch(r"[0-9]{1,9}", value)
        if word == "-maxdepth" and is_number:
            self.most_depth = int(value)
        elif word == "-mindepth" and is_number:
            self.least_depth = int(value)
        elif word == "-depth":
            self.is_post_order = True
        elif word == "-follow":
            self.follows_links = True
        elif word == "-regextype":
            self._dialect = _DIALECTS.get(value, Dialect.OTHER)
        elif word == "-nohidden":
            self.exclusions.append(self._condition("-name", ".[!.]*"))

    def _action(self, word: str, value: str) -> Term | None:
        if word == "-prune":
            return terms.condition(self._actions.prune)  # `-prune` does nothing to a plain file
        if word == "-quit":
            return terms.action(self._actions.quit)
        if word not in (*_PRINTS, *DELETES, *WRITES_FILE):
            return None
        self._has_action = True
        if word in _PRINTS:
            return terms.action(self._actions.printer(word, value))
        if word in DELETES:
            self.is_post_order = True
            return terms.action(self._actions.delete)
        if word == "-fprintf":
            self._pop()
        return terms.constant(True)

    def _condition(self, word: str, value: str) -> Term:
        if word in ("-true", "-false"):
            return terms.constant(word == "-true")
        if self._call.is_bundled and not word.startswith("-") and holes.is_known(word):
            self.starts.append(word)  # bfs takes its paths anywhere
            return terms.constant(True)
        if not (word in _TAKES_VALUE or word in _OTHER_TESTS or word.startswith("-newer")):
            self.unknown_words.append(word)
        if test := make_test(word, value, self._dialect):
            return terms.condition(test, _names_for(word, value))
        from parsers.programs.find.status import status_test

        return terms.condition(status_test(self._call, word, value))

    def _execution(self, word: str) -> Term:
        self._has_action = True
        command: list[str] = []
        while self._pending and self._next() != ";" and not (self._next() == "+" and command[-1:] == ["{}"]):
            command.append(self._pop())
        runs_in_folder = word.endswith("dir")
        if self._pop() == "+" and not runs_in_folder:
            return terms.action(self._actions.gatherer(command[:-1]))
        return terms.action(self._actions.executor(command, runs_in_folder))


def _names_for(word: str, value: str) -> Names:
    """The names of the plain files for which the test may hold."""
    if not holes.is_known(value):
        return None
    if word == "-name":
        return [globbing.matcher(without_groups(value)).pattern]
    if word == "-iname":
        return [f"(?i:{globbing.matcher(without_groups(value)).pattern})"]
    if word == "-type" and FILE not in kinds_of(value):
        return []
    if word == "-path" and (ending := re.search(r"[\w.-]+\Z", value)):
        return [".*" + re.escape(ending[0])]
    return None
