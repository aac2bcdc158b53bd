"""The common write calls of Ruby."""

from __future__ import annotations

import re

from parsers.inline.engine.scanning import COMMAND, MARK, TEMPLATE, WORD, WORDS, Scanner, Tokens, is_enclosed, split
from parsers.model.call import Call
from parsers.model.transfer import base_name, parent_of
from parsers.text import holes

# Each operation, with the position of its path if it takes only one.
_OPERATIONS = {
    ("write", 0): "File.write File.binwrite File.truncate File.mkfifo IO.write IO.binwrite FileUtils.touch",
    ("write", 1): "IO.copy_stream File.copy_stream",
    ("remove", None): "File.delete File.unlink Dir.rmdir Dir.delete Dir.unlink",
    ("remove", 0): "FileUtils.rm FileUtils.rm_f FileUtils.remove FileUtils.rmdir FileUtils.remove_file",
    ("remove tree", 0): "FileUtils.rm_r FileUtils.rm_rf FileUtils.rmtree FileUtils.remove_dir FileUtils.remove_entry",
    ("folder", 0): "Dir.mkdir FileUtils.mkdir FileUtils.mkdir_p FileUtils.makedirs FileUtils.mkpath",
    ("enter", 0): "Dir.chdir FileUtils.cd FileUtils.chdir",
    ("move", None): "File.rename FileUtils.mv FileUtils.move",
    ("copy", None): "FileUtils.cp FileUtils.copy FileUtils.copy_file FileUtils.install",
    ("copy tree", None): "FileUtils.cp_r FileUtils.copy_entry",
    ("symlink", None): "File.symlink FileUtils.ln_s FileUtils.ln_sf FileUtils.symlink",
    ("link", None): "File.link FileUtils.ln",
    ("metadata", 1): "File.chmod FileUtils.chmod",
    ("metadata", 2): "File.chown File.utime FileUtils.chown",
    ("metadata tree", 1): "FileUtils.chmod_R",
    ("run", None): "system exec spawn Kernel.system IO.popen Open3.capture2 Open3.capture3 Open3.popen3",
}
_FUNCTIONS = {name: key for key, names in _OPERATIONS.items() for name in names.split()}
_PATHNAME_METHODS = {
    "write": "write",
    "delete": "remove",
    "unlink": "remove",
    "rmtree": "remove tree",
    "mkpath": "folder",
    "mkdir": "folder",
}


def run_ruby(call: Call, code: str, argv: list[str]) -> None:
    ruby = _Ruby(call, code)
    ruby.given = {"ARGV": argv[1:]}
    ruby.run()


class _Ruby(Scanner):
    joiner = "+"
    interpolation = r"#\{([^}]*)\}"
    quoting = r"%[qQwWxr]?(?=[(\[{<|])"

    def run(self) -> None:
        self.note_assignments()
        self._note_blocks()
        for index in range(len(self.tokens)):
            for arguments in self.calls_of(self.mark(index + 1), "def") if self.mark(index) == "def" else ():
                self.note_arguments(self.arguments(index + 1), arguments)
        includes_helpers = any(
            self.mark(i) == "include" and self.mark(i + 1) == "FileUtils" for i in range(len(self.tokens))
        )
        for index, (kind, text) in enumerate(self.tokens):
            owner = self.mark(index - 2) if self.mark(index - 1) == "." else ""
            name = f"{owner}.{text}" if self.mark(index - 1) == "." else text.replace("::", ".")
            name = f"FileUtils.{name}" if includes_helpers and f"FileUtils.{name}" in _FUNCTIONS else name
            if kind == COMMAND:
                self.perform("run", [[(TEMPLATE, text)]])
            elif kind != WORD:
                continue
            elif name in _FUNCTIONS:
                operation, position = _FUNCTIONS[name]
                arguments = [a for a in self.arguments(index) if a[1:2] != [(MARK, ":")]]
                if position is not None:
                    takes_many = name.startswith("File.") and position
                    arguments = arguments[position : None if takes_many else position + 1]
                self.perform(operation, arguments)
            elif name in ("File.open", "File.new", "open", "CSV.open", "IO.sysopen"):
                self._open(self.arguments(index))
            elif text in _PATHNAME_METHODS and "." in (self.mark(index - 1), self.mark(index - 5)):
                receiver = self._receiver(index - (1 if self.mark(index - 1) == "." else 5))  # or `.each(&:delete)`
                if self._is_pathname(receiver):
                    self.perform(_PATHNAME_METHODS[text], [receiver])
            elif name == "eval":
                self.call.opaque("ruby: eval")

    def _open(self, arguments: list[Tokens]) -> None:
        mode = [token for argument in arguments[1:2] for token in argument]
        if mode[:2] == [(WORD, "mode"), (MARK, ":")]:
            mode = mode[2:]
        if (
            mode
            and mode[1:2] != [(MARK, ":")]
            and any(not re.fullmatch(r"r[bt]?(?::.*)?", value) for value in self.values(mode))
        ):
            self.perform("write", arguments[:1])

    def _is_pathname(self, receiver: Tokens) -> bool:
        first = next((text for kind, text in receiver if kind != MARK), "")
        return first == "Pathname" or any((WORD, "Pathname") in tokens for tokens in self.definitions.get(first, []))

    def _receiver(self, dot: int) -> Tokens:
        """The chain of calls that ends at this dot."""
        start, depth = dot, 0
        while start > 0:
            mark = self.mark(start - 1)
            depth += (mark in (")", "]")) - (mark in ("(", "["))
            is_mark = self.tokens[start - 1][0] == MARK and mark not in (".", "(", ")", "[", "]")
            if depth < 0 or (depth == 0 and (is_mark or mark in ("do", "puts"))):
                break
            start -= 1
        return self.tokens[start:dot]

    def _note_blocks(self) -> None:
        for index in range(len(self.tokens)):
            if self.mark(index) in ("{", "do") and self.mark(index + 1) == "|":
                is_each = self.mark(index - 1) in ("each", "map") and self.mark(index + 3) == "|"
                source = self._receiver(index - 2 if is_each else index)
                self.definitions.setdefault(self.mark(index + 2), []).append(source or [(MARK, "a block's argument")])

    def _changed_path(self, function: str, path: str) -> str:
        if function == "File.expand_path":
            return (self.call.variable("HOME") or "~") + path[1:] if path.startswith("~/") else path
        return base_name(path) if function == "File.basename" else parent_of(path) or "."

    def computed(self, tokens: Tokens) -> list[str] | None:
        spelled = "".join(text for _, text in tokens)
        opener = next((i for i, token in enumerate(tokens) if token in ((MARK, "("), (MARK, "["))), 0)
        head, inside = "".join(text for _, text in tokens[:opener]), tokens[opener + 1 : -1]
        if argument := re.fullmatch(r"ARGV(?:\[(\d{1,4})\]|\.first)", spelled):
            return self.given["ARGV"][int(argument[1] or 0) :][:1]
        if spelled.endswith(".times") or spelled == "Dir.mktmpdir":
            return [holes.DIGITS if spelled.endswith(".times") else f"/tmp/{self.call.world.fresh_name()}"]
        if len(parts := split(tokens, "/")) > 1 and self._is_pathname(parts[0]):
            return self.combined(list(map(self.values, parts)), "/")
        joined = max((i for i in range(len(tokens)) if tokens[i : i + 2] == [(MARK, "."), (WORD, "join")]), default=0)
        if joined and self._is_pathname(tokens[:joined]) and is_enclosed(tokens[joined + 2 :]):
            return self.combined(list(map(self.values, [tokens[:joined], *split(tokens[joined + 3 : -1], ",")])), "/")
        if not opener or tokens[-1][1] not in ")]" or tokens[0][0] == WORDS or not is_enclosed(tokens[opener:]):
            return None
        if head in ("File.dirname", "File.basename", "File.expand_path") and len(split(inside, ",")) == 1:
            return [self._changed_path(head, path) for path in self.values(inside)]
        if head in ("Dir", "Dir.glob", "Pathname.glob"):
            return self.globbed(self.values(inside))
        if head == "ENV":
            return [self.call.variable(name) or "" for name in self.values(inside)]
        if head in ("File.join", "Pathname", "Pathname.new"):
            return self.combined([self.values(part) for part in split(inside, ",")], "/")
        return None
