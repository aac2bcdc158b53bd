"""The syntax tree. Plain slotted classes, since dataclasses would double the hook's start-up time."""

from __future__ import annotations


class ShellSyntaxError(Exception):
    """The text is not in the shell's language."""


class Literal:
    __slots__ = ("quoted", "text")

    def __init__(self, text: str, quoted: bool) -> None:
        self.text = text
        self.quoted = quoted


class Parameter:
    """`$name`, or `${PREFIX name [index] OPERATOR operands}` with `#` or `!` as the prefix."""

    __slots__ = ("index", "is_understood", "name", "operands", "operator", "prefix", "quoted", "text")

    def __init__(self, name: str, quoted: bool, text: str) -> None:
        self.name = name
        self.quoted = quoted
        self.text = text
        self.prefix = ""
        self.index: Word | None = None
        self.operator = ""
        self.operands: list[Word] = []
        self.is_understood = True  # if not, what is left of it is one operand


class Substitution:
    """`$(body)`, or backquotes."""

    __slots__ = ("body", "quoted", "text")

    def __init__(self, body: Command, quoted: bool, text: str) -> None:
        self.body = body
        self.quoted = quoted
        self.text = text


class InputSubstitution(Substitution):
    """`<(body)`: a path from which the body's output can be read."""

    __slots__ = ()


class OutputSubstitution(Substitution):
    """`>(body)`: a path that leads to the body's input."""

    __slots__ = ()


class Arithmetic:
    __slots__ = ("expression", "quoted")

    def __init__(self, expression: Word, quoted: bool) -> None:
        self.expression = expression
        self.quoted = quoted


class ArrayLiteral:
    __slots__ = ("items",)

    def __init__(self, items: list[Word]) -> None:
        self.items = items


class Malformed:
    """Text that bash parses only when it expands it, and that does not parse."""

    __slots__ = ("text",)

    def __init__(self, text: str) -> None:
        self.text = text


Part = Literal | Parameter | Substitution | Arithmetic | ArrayLiteral | Malformed


class Word:
    __slots__ = ("assignment", "document", "following", "parts", "text")

    def __init__(self, parts: list[Part], text: str) -> None:
        self.parts = parts
        self.text = text
        self.assignment: Assignment | None = None  # how it reads where an assignment may stand
        self.document: Word | None = None  # the here-document that it delimits
        self.following: list[Word] | None = None  # the words after it that share its token


class Assignment:
    __slots__ = ("appends", "index", "name", "value")

    def __init__(self, name: str, index: Word | None, appends: bool, value: Word) -> None:
        self.name = name
        self.index = index
        self.appends = appends
        self.value = value


class Redirect:
    """`descriptor` is a number, the name in `{name}>file`, or None."""

    __slots__ = ("descriptor", "operator", "target")

    def __init__(self, descriptor: str | None, operator: str, target: Word) -> None:
        self.descriptor = descriptor
        self.operator = operator
        self.target = target


class Command:
    __slots__ = ()


class Simple(Command):
    __slots__ = ("assignments", "redirects", "words")

    def __init__(self, assignments: list[Assignment], words: list[Word], redirects: list[Redirect]) -> None:
        self.assignments = assignments
        self.words = words
        self.redirects = redirects


class Sequence(Command):
    """`line_starts` holds the index of each command, after the first, that starts a new line."""

    __slots__ = ("commands", "line_starts")

    def __init__(self, commands: list[Command], line_starts: frozenset[int] = frozenset()) -> None:
        self.commands = commands
        self.line_starts = line_starts


NOTHING = Sequence([])


class Pipeline(Command):
    __slots__ = ("commands",)

    def __init__(self, commands: list[Command]) -> None:
        self.commands = commands


class AndOr(Command):
    """`rest` pairs each command with the `&&` or `||` before it."""

    __slots__ = ("first", "rest")

    def __init__(self, first: Command, rest: list[tuple[str, Command]]) -> None:
        self.first = first
        self.rest = rest


class Negation(Command):
    __slots__ = ("body",)

    def __init__(self, body: Command) -> None:
        self.body = body


class Subshell(Command):
    __slots__ = ("body", "in_background")

    def __init__(self, body: Command, in_background: bool = False) -> None:
        self.body = body
        self.in_background = in_background


class Redirected(Command):
    __slots__ = ("body", "redirects")

    def __init__(self, body: Command, redirects: list[Redirect]) -> None:
        self.body = body
        self.redirects = redirects


class If(Command):
    __slots__ = ("condition", "otherwise", "then")

    def __init__(self, condition: Command, then: Command, otherwise: Command | None) -> None:
        self.condition = condition
        self.then = then
        self.otherwise = otherwise


class While(Command):
    """`while`; `until`, with a negated condition; and `for ((;;))`, with a step."""

    __slots__ = ("body", "condition", "step")

    def __init__(self, condition: Command, body: Command, step: Command | None = None) -> None:
        self.condition = condition
        self.body = body
        self.step = step


class For(Command):
    """`for` and `select`. Without `words`, the positional parameters are used. Only zsh takes several names."""

    __slots__ = ("body", "is_menu", "names", "words")

    def __init__(self, names: list[str], words: list[Word] | None, body: Command, is_menu: bool) -> None:
        self.names = names
        self.words = words
        self.body = body
        self.is_menu = is_menu


class Repeat(Command):
    """zsh's `repeat count body`."""

    __slots__ = ("body", "count")

    def __init__(self, count: Word, body: Command) -> None:
        self.count = count
        self.body = body


class Always(Command):
    """zsh's `{ body } always { cleanup }`."""

    __slots__ = ("body", "cleanup")

    def __init__(self, body: Command, cleanup: Command) -> None:
        self.body = body
        self.cleanup = cleanup


class CaseClause:
    __slots__ = ("body", "patterns", "terminator")

    def __init__(self, patterns: list[Word], body: Command) -> None:
        self.patterns = patterns
        self.body = body
        self.terminator = ";;"


class Case(Command):
    __slots__ = ("clauses", "subject")

    def __init__(self, subject: Word, clauses: list[CaseClause]) -> None:
        self.subject = subject
        self.clauses = clauses


class Function(Command):
    __slots__ = ("body", "name")

    def __init__(self, name: str, body: Command) -> None:
        self.name = name
        self.body = body


class Calculation(Command):
    """`(( expression ))`."""

    __slots__ = ("expression",)

    def __init__(self, expression: Word) -> None:
        self.expression = expression


class Condition(Command):
    """`[[ words ]]`, with its operators as words too."""

    __slots__ = ("words",)

    def __init__(self, words: list[Word]) -> None:
        self.words = words
