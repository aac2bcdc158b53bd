"""zsh's options. A state holds the names of those that are on, spelled as bash's where bash has the same."""

from __future__ import annotations

import re

from parsers.shell.state import State

# The last two are no options in zsh, which always behaves so.
DEFAULTS = frozenset("bareglobqual equals functionargzero multios nomatch expand_aliases lastpipe".split())
SHORT_OPTIONS = {
    "a": "allexport", "e": "errexit", "F": "noglob", "G": "nullglob", "P": "rcexpandparam", "w": "chaselinks",
    "x": "xtrace", "y": "shwordsplit", "3": "nonomatch", "4": "globdots", "8": "markdirs", "N": "autopushd",
}  # fmt: skip
_SYNONYMS = {"globdots": "dotglob", "chaselinks": "physical", "aliases": "expand_aliases"}
_OPPOSITES = {"glob": "noglob", "caseglob": "nocaseglob", "casematch": "nocasematch", "braceexpand": "ignorebraces"}
_STARTING_WITH_NO = ("nomatch", "notify")
_BOURNE = frozenset("bsdecho globsubst ksharrays shglob shwordsplit expand_aliases lastpipe".split())
_EMULATIONS = {"zsh": DEFAULTS, "sh": _BOURNE | {"ignorebraces"}, "bash": _BOURNE, "ksh": _BOURNE | {"kshglob"}}
_KEPT_BY_EMULATION = frozenset({"localoptions", "pipefail", "xtrace", "physical"})
# Options that are not modelled, each with the spellings whose meaning it changes.
_UNMODELLED = {
    "braceccl": r"(?<!\$)\{",
    "ignorebraces": r"(?<!\$)\{",
    "cshnullglob": r"[*?\[]",
    "globassign": r"[*?\[]",
    "globstarshort": r"\*\*",
    "histsubstpattern": r":g?s",
    "kshglob": r"[?*+@!]\(",
    "kshzerosubscript": r"\[",
    "markdirs": r"[*?\[]",
    "magicequalsubst": r"=.*[~=]",
    "octalzeroes": r"\$[(\[].*\b0[0-9]",
    "cprecedences": r"\$\(\(.*[<>&|^]",
    "rcquotes": r"''",
    "shglob": r"(?<!\$)[(<]",
}


def set_option(state: State, spelling: str, is_on: bool) -> None:
    """Case and underscores do not matter, and a leading `no` turns the meaning round."""
    name = spelling.lower().replace("_", "").replace("-", "")
    if name.startswith("no") and name not in _STARTING_WITH_NO:
        name, is_on = name[2:], not is_on
    if name in _OPPOSITES:
        name, is_on = _OPPOSITES[name], not is_on
    state.switch_option(_SYNONYMS.get(name, name), is_on)


def emulate(state: State, shell: str) -> None:
    state.options = _EMULATIONS.get(shell, DEFAULTS) | (state.options & _KEPT_BY_EMULATION)


def unmodelled_option(state: State, spelling: str) -> str | None:
    """An unmodelled option that is on, and that bears on a word which is spelled so."""
    for name in sorted(state.options & _UNMODELLED.keys()):
        if re.search(_UNMODELLED[name], spelling):
            return name
    return None
