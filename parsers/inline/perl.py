"""The common write calls of Perl."""

from __future__ import annotations

import re

from parsers.inline.engine.scanning import COMMAND, MARK, STRING, TEMPLATE, WORD, Scanner, Tokens, is_enclosed, split
from parsers.model.call import Call
from parsers.model.transfer import edit_in_place
from parsers.text import holes

# Each function's operation, and the arguments that it applies to.
_ALL, _FIRST = slice(None), slice(1)
_FUNCTIONS = {
    "unlink": ("remove", _ALL),
    "rmdir": ("remove", _FIRST),
    "rmtree": ("remove tree", _FIRST),
    "remove_tree": ("remove tree", _ALL),
    "mkdir": ("folder", _FIRST),
    "mkpath": ("folder", _FIRST),
    "make_path": ("folder", _ALL),
    "chdir": ("enter", _FIRST),
    "rename": ("move", _ALL),
    "move": ("move", _ALL),
    "mv": ("move", _ALL),
    "copy": ("copy", _ALL),
    "cp": ("copy", _ALL),
    "symlink": ("symlink", _ALL),
    "link": ("link", _ALL),
    "truncate": ("write", _FIRST),
    "chmod": ("metadata", slice(1, None)),
    "chown": ("metadata", slice(2, None)),
    "utime": ("metadata", slice(2, None)),
    "write_file": ("write", _FIRST),
    "write_text": ("write", _FIRST),
    "append_file": ("write", _FIRST),
    "system": ("run", _ALL),
    "exec": ("run", _ALL),
}


def run_perl(call: Call, code: str, argv: list[str]) -> None:
    perl = _Perl(call, code.replace("\n", " ") if "#" not in code else code)
    perl.given = {"@ARGV": argv[1:], "$ARGV": argv[1:], "shift": argv[1:], "pop": argv[1:]}
    if "$^I" in code:
        listed = [path for tokens in perl.assigned("@ARGV") for path in perl.values(tokens)]
        for path in listed or argv[1:]:
            edit_in_place(call.files, path, "")
    perl.run()


class _Perl(Scanner):
    interpolation = r"(?<!\\)([$@]\{\w+\}|[$@]\w+(?:\[\d+\]|\{\w+\})?|\$\$)"
    quoting = r"(?:q[qwxr]?|m|s|y|tr)(?=[^\w\s,;)=])"
    argument_enders = Scanner.argument_enders - {"\n"}

    def run(self) -> None:
        self.note_assignments()
        self._note_loops()
        self._note_parameters()
        for index, (kind, text) in enumerate(self.tokens):
            name = text.rpartition("::")[2]
            is_call = (
                kind == WORD and self.mark(index + 1) not in ("=>", "}") and self.mark(index - 1) not in ("sub", "use")
            )
            if kind == COMMAND:
                self.perform("run", [[(TEMPLATE, text)]])
            elif is_call and name in _FUNCTIONS:
                operation, chosen = _FUNCTIONS[name]
                self.perform(operation, self.arguments(index)[chosen] or [[(WORD, "$_")]])
            elif is_call and name in ("open", "sysopen"):
                self._open(name, self.arguments(index))
            elif is_call and text in ("IO::File", "FileHandle") and self.mark(index + 3) == "new":
                path, *mode = self.arguments(index + 3) or [[]]
                if any(re.match(r"[wa>+]|r\+", value) for tokens in mode[:1] for value in self.values(tokens)):
                    self.perform("write", [path])
                elif not mode:
                    self._open("open", [[], path])
            elif is_call and name in ("spew", "spew_utf8", "spew_raw", "edit_lines"):
                opener = max((i for i in range(index) if self.mark(i) == "path"), default=-1)
                self.perform("write", self.arguments(opener)[:1] if opener >= 0 else [[(MARK, name)]])
            elif is_call and name == "eval" and self.mark(index + 1) != "{":
                self.call.opaque("perl: eval")

    def _note_loops(self) -> None:
        for index, token in enumerate(self.tokens):
            if token in ((WORD, "for"), (WORD, "foreach")):
                at = index + 1 + (self.mark(index + 1) == "my")
                is_named = self.mark(at).startswith("$") and self.mark(at + 1) == "("
                items = (
                    self.until_end(at + is_named + 1, frozenset())
                    if self.mark(at + is_named) == "("
                    else self.until_end(at)
                )
                self.definitions.setdefault(self.mark(at) if is_named else "$_", []).append(items)

    def _note_parameters(self) -> None:
        """`my ($a, $b) = LIST`, where `@_` stands for what each call of the enclosing sub gives."""
        function = ""
        for index in range(len(self.tokens)):
            function = self.mark(index + 1) if self.mark(index) == "sub" else function
            if (self.mark(index), self.mark(index + 1)) != ("my", "("):
                continue
            names = self.until_end(index + 2, frozenset())
            source = self.until_end(index + len(names) + 4) if self.mark(index + len(names) + 3) == "=" else []
            lists = [split(source[1:-1], ",")] if is_enclosed(source) else []
            lists += [[[(STRING, word)] for word in self.given["@ARGV"]]] * (source == [(WORD, "@ARGV")])
            for arguments in self.calls_of(function, "sub") if source == [(WORD, "@_")] else lists:
                self.note_arguments(split(names, ","), arguments)

    def _open(self, name: str, arguments: list[Tokens]) -> None:
        if name == "sysopen":
            is_writing = any(re.match("O_(?!RDONLY)", text) for argument in arguments[2:3] for _, text in argument)
            return self.perform("write", arguments[1:2] if is_writing else [])
        for mode in self.values(arguments[1]) if len(arguments) > 1 else ():
            mode = mode.strip()
            if "|" in (mode[:1], mode[-1:]):
                self.perform("run", arguments[2:] or [[("string", mode.strip("|"))]])
            elif (writing := re.match(r"(?:\+?>>?|\+<)(?!>?&)\s*", mode)) and len(arguments) == 2:
                self.files.write("" if mode[writing.end() :] == "-" else mode[writing.end() :])
            elif (writing or holes.open_hole(mode[:1])) and len(arguments) > 2 and arguments[2][0] != (MARK, "\\"):
                self.perform("write", arguments[2:3])
        return None

    def computed(self, tokens: Tokens) -> list[str] | None:
        spelled = "".join(text for _, text in tokens)
        if tokens[0] == (WORD, "glob"):
            return self.globbed([p for pattern in self.values(tokens[1:]) for p in pattern.split()])
        if pattern := re.fullmatch(r"<([^$<>]*[*?][^$<>]*)>", spelled):
            return self.globbed([pattern[1]])
        if argument := re.fullmatch(r"\$ARGV\[(\d{1,4})\]", spelled):
            return self.given["@ARGV"][int(argument[1]) :][:1]
        if variable := re.fullmatch(r"\$ENV\{(\w+)\}", spelled):
            return [self.call.variable(variable[1]) or ""]
        return None
