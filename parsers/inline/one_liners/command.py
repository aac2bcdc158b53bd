"""The command lines of Perl and Ruby.

Code that holds a word by which it could write is unresolved, unless it is all plain calls on paths that it spells out.
Any other code, and a script on disk, is opaque.
"""

from __future__ import annotations

import re
from functools import partial

from parsers import effects
from parsers.inline.source import run_source
from parsers.model.call import Call
from parsers.model.transfer import edit_in_place
from parsers.model.world import UNDECIDED, Status
from parsers.programs.options import DIGIT_OPTIONS, Options, Syntax
from parsers.text import holes


class _Language:
    """`code` matches one token that surely starts no quoted text. `quoted` matches a whole string or pattern."""

    def __init__(self, name: str, *, writing_words: str, code: str, quoted: str, interpolation: str) -> None:
        self.name = name
        self._writing_words = writing_words
        self._next_quoted = rf"(?s)((?:{code})*?)({quoted})"
        self._interpolation = interpolation

    def writing_word(self, code: str, edits_in_place: bool) -> str | None:
        """The first word by which the code could write. Under `-i`, a change to the arguments is one too."""
        words = rf"{self._writing_words}|@ARGV|ARGV(?:\.|\s*[<=[])" if edits_in_place else self._writing_words
        if not re.search(words, code):
            return None
        found = re.search(words, self._without_quoted_text(code))
        return found[0] if found else None

    def _without_quoted_text(self, code: str) -> str:
        """Drop strings and patterns, as in `s/open/close/`, up to the first token that could be read in two ways."""
        next_quoted, kept, position = re.compile(self._next_quoted), [], 0
        while found := next_quoted.match(code, position):
            kept.append(found[0] if re.search(self._interpolation, found[2]) else found[1])
            position = found.end()
        return " ".join([*kept, code[position:]])


def _until(delimiter: str) -> str:
    return rf"(?>(?:\\.|(?!{delimiter})[^\\])*){delimiter}"


_STRING = rf"""(?<!\w)'{_until("'")}|"{_until('"')}"""
# A slash starts a pattern only where an operand is due. Anywhere else it divides.
_PATTERN = rf"(?:^|(?<=[;(~!,{{&|\n])|(?<=\bif)|(?<=\bunless)|(?<=\.\.)|(?<=\bor)|(?<=\band))\s*/{_until('/')}"
_PERL_PATTERN = rf"{_PATTERN}|\b(?:while|until|not|split|grep)\s*/{_until('/')}"
_PUNCTUATION = r"[-+*.,;:=~!&|>(){}\[\]\s]"
_IN_BRACES = r"\{(?>(?:\\.|[^\\{}]|\{[^\\{}]*\})*)\}"
_SUBSTITUTION = rf"(?:s|y|tr)(?:(?P<mark>[/|#!,:@%~]){_until('(?P=mark)') * 2}|{_IN_BRACES}\s*{_IN_BRACES})[a-z]*"
_MATCH = rf"(?:m|qr)(?:(?P<edge>[/|#!,:@%~]){_until('(?P=edge)')}|{_IN_BRACES})"
_HASH_KEY = r"\$\w+(?:->)?\{\w+\}"
_OPEN_TO_READ = r"""open[\s(]*(?:my\s+)?\$?\w+\s*,\s*(?P<quote>["'])<[-:\w()]*(?P=quote)\s*,"""

_PERL = _Language(
    "Perl",
    writing_words=r"(?<![$@%\w])(?:sysopen|open|dbmopen|link|symlink|unlink|rename|mkdir|rmdir|chmod|chown|utime|"
    r"truncate|system|exec|qx|readpipe|eval|syscall|tie|do(?!\s*\{)|copy|move|mkfifo|creat)\b|`|\$\^I|INPLACE_EDIT|"
    r"File::(?!Basename|Spec|Find|stat)\w+|(?:IO|IPC|Path|Archive|Tie)::\w+|FileHandle|Storable|DB_File|DumpFile|"
    r"getstore|\$\{\^I\}|ExtUtils::\w+|\bDBI\b|DBM_File|"
    r"(?<![$@%\w])(?:gzopen|lchown|remove|spew\w*|spurt|touch|mirror|save\w*|write\w+|\w+_(?:to|from)_file)\b|"
    r"[/|#!,}][a-z]*ee[a-z]*\s*(?:[;})]|$|(?:if|unless|for|foreach|while|and|or)\b)",
    code=rf"[$@%]\w++|\$[.&/]|(?!(?:s|m|y|tr|q[qrwx]?)\b)\w++|<=?\s*\d|{_PUNCTUATION}",
    quoted=f"{_STRING}|{_PERL_PATTERN}|{_SUBSTITUTION}|{_MATCH}|{_HASH_KEY}|{_OPEN_TO_READ}",
    interpolation=r"@\{|\$\{(?!\w+\})|\(\?\??\{|\$\w+(?:->)?[\[{][^\]}]*[\s(]|e[a-z]*\Z",
)
_RUBY = _Language(
    "Ruby",
    writing_words=r"\b(?:open|reopen|sysopen|(?:bin)?write|delete|unlink|rename|link|symlink|make_link|make_symlink|"
    r"mkdir|mkpath|mktmpdir|mkfifo|rmdir|rmtree|l?chmod|l?chown|l?utime|truncate|copy_stream|system|exec|spawn|"
    r"popen|syscall|\w*eval|(?:public_|__)?send(?:__)?|method|const_get|inplace_mode|FileUtils|Tempfile|Open3|PTY|"
    r"PStore|Store|Logger|SQLite3|[GS]?DBM|(?:File|IO)(?:\.|::)new)\b|\$-i|`|%x|"
    r"""\bIO\.\w+[\s(]*["']\||"""
    r"(?<![$@.\w])(?:rm(?:_r?f?)?|cp(?:_l?r)?|mv|ln(?:_sf?)?|touch|install|mkdir_p|(?:ch(?:mod|own))_R|sh)\b(?!\s*=)",
    code=rf"[$@]?\w++\??|{_PUNCTUATION}",
    quoted=rf"{_STRING}|{_PATTERN}|(?:\$stdout|\$stderr|STDOUT|STDERR)\.write\b",
    interpolation=r"""#\{|\A["']\|\s*\w""",
)
_PERL_OPTIONS = Syntax(
    "-e|-E= -i=? -I= -M|-m=? -F=? -x=? -d=? -D=? -C=? -V=? -a -c -f -g -h -l -n -p -s -S -t -T -u -U -v -w -W -X"
    + DIGIT_OPTIONS,
    stops=True,
)
_RUBY_OPTIONS = Syntax(
    "-e= -i=? -I= -r= -C|-X= -E|--encoding= -F=? -x=? -W=? -K=? -a -c -d -h -l -n -p -s -S -U -v|--version -w"
    + DIGIT_OPTIONS,
    stops=True,
)
# Options that repeat the code, add to it or move it to another folder. Ruby's last two may hide others in their value.
_CHANGE_THE_RUN = ("-n", "-p", "-a", "-F", "-x", "-d", "-I", "-K", "-W")


def perl(call: Call) -> Status:
    return _PERL_OPTIONS.run_each_reading(call, call.arguments, partial(_run, call, _PERL))


def ruby(call: Call) -> Status:
    return _RUBY_OPTIONS.run_each_reading(call, call.arguments, partial(_run, call, _RUBY))


def _run(call: Call, language: _Language, options: Options) -> Status:
    if options.has("-c"):
        return UNDECIDED
    if language is _RUBY:
        for folder in options.values("-C"):
            call = call.child([call.path], folder)
    if options.has("-i"):
        for path in options.operands if options.has("-e") else options.operands[1:]:
            edit_in_place(call.files.named(f"{call.name} -i"), path, options.value("-i") or "")
    elif language is _PERL and options.has("-n", "-p"):
        for operand in options.operands:
            if operand.startswith((">", "+>", "+<", "|")) or operand.endswith("|"):
                text = f"Perl opens `{operand}` as a redirect or a command"
                call.world.unresolved(text, call.name, effects.UNSUPPORTED)
    return run_source(call, options, options.values("-e"), partial(_judge_code, call, language, options))


def _judge_code(call: Call, language: _Language, options: Options, code: str, argv: list[str]) -> None:
    world, modules = call.world, options.values("-M")
    split = [text for text in options.values("-F") if text.startswith(("/", "'", '"'))]  # Perl takes these for code
    word = None if world.script else language.writing_word(";".join([*modules, code, *split]), options.has("-i"))
    if world.script:
        call.opaque(world.script)
    elif not word:
        loads_code = bool(modules) or options.has("-r") or re.search(r"\b(?:use|require|load)\b", code)
        world.opaque(call.name, disturbs=bool(loads_code), cwd=call.cwd)
    elif _is_read(call, language, options, code):
        call.opaque()
    else:
        text = f"{language.name} code is not read, and this code could write through `{word}`"
        world.unresolved(text, call.name, effects.UNSUPPORTED)


def _is_read(call: Call, language: _Language, options: Options, code: str) -> bool:
    from parsers.inline.one_liners.reader import apply_plain_calls

    loads = [*(f"use {name}" for name in options.values("-M")), *(f"require '{name}'" for name in options.values("-r"))]
    is_run_as_written = not options.has(*_CHANGE_THE_RUN) and holes.is_definite(code)
    return is_run_as_written and apply_plain_calls(call, language.name, ";".join([*loads, code]))
