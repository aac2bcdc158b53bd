"""Reads the subset of Seatbelt's language that the fence emits, and refuses all else.

It proves the translation from the policy, under the documented rules. It cannot prove what a Mac does.
"""

import json
import re
from functools import cache

_TOKEN = r'\s*([()]|"(?:\\["\\]|[^"\\])*"|[\w*-]+)'
# What other sandboxes are known to emit: literals, escaped punctuation, `.`, simple classes, groups, `|`, `*` and `?`.
_ATOM = r"(?:[^\\\[\](){}|*+?^$]|\\[\\.^$*+?()\[\]{}|]|\[\^/\]|\[\^ -~\]|\[[A-Za-z0-9]+\])"
_EXPRESSION = rf"\^(?:{_ATOM}[*?]?|\((?![?*])|\)\??|\|)*\$?"


@cache
def _compiled(source):
    assert re.fullmatch(_EXPRESSION, source) and len(source.encode()) < 1024, source
    return re.compile(re.sub(r"(?<!\\)\$\Z", r"\\Z", source), re.DOTALL)


def parse(text):
    stack, position = [[]], 0
    while position < len(text):
        token = re.compile(_TOKEN).match(text, position)
        assert token, text[position : position + 40]
        position = token.end()
        if token[1] == "(":
            stack.append([])
        elif token[1] == ")":
            form = stack.pop()
            stack[-1].append(form)
        else:
            stack[-1].append(token[1])
    (forms,) = stack
    return forms


class Evaluator:
    def __init__(self, arguments):
        flag, text, *definitions = arguments
        assert flag == "-p" and all(word.startswith("-D") for word in definitions)
        self._parameters = dict(word[2:].split("=", 1) for word in definitions)
        version, default, *rules = parse(text)
        self.other_rules = [rule for rule in rules if rule[1] in ("system-fcntl", "process-exec")]
        rules = [rule for rule in rules if rule not in self.other_rules]
        assert (version, default) == (["version", "1"], ["allow", "default"])
        self._rules = []
        for action, operation, *filters in rules:
            assert action in ("allow", "deny") and operation in ("file-write*", "file-write-unlink") and not filters[1:]
            self._rules.append((action == "allow", operation, [self._compile(form) for form in filters]))

    def _compile(self, form):
        name, *parts = form
        if name in ("require-all", "require-any"):
            assert len(parts) > 1
            tests, combine = [self._compile(part) for part in parts], all if name == "require-all" else any
            return lambda *subject: combine(test(*subject) for test in tests)
        (argument,) = parts
        if name == "require-not":
            assert not argument[0].startswith("require")
            test = self._compile(argument)
            return lambda *subject: not test(*subject)
        if name == "vnode-type":
            assert argument == "DIRECTORY"
            return lambda path, is_folder: is_folder
        if name == "regex":
            source = json.loads(argument, strict=False)
            expression = _compiled(source)
            return lambda path, is_folder: expression.match(path) is not None
        assert name in ("literal", "subpath") and argument[0] == "param"
        place = self._parameters[json.loads(argument[1])]
        assert place.startswith("/") and not place.endswith("/")
        return lambda path, is_folder: path == place or (name == "subpath" and path.startswith(f"{place}/"))

    def allows(self, path, is_folder=False, operation="file-write-data"):
        """The last rule that applies wins, but one for the very operation beats the wildcard wherever it stands."""
        for level in (operation, "file-write*"):
            for is_allowed, ruled, tests in reversed(self._rules):
                if ruled == level and all(test(str(path), is_folder) for test in tests):
                    return is_allowed
        return True
