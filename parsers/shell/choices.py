"""`$(a || b)` gives one text or the other, so the command that holds it is run once with each."""

from __future__ import annotations

from parsers.shell.syntax import tree

MOST_CHOICES = 6


def conditional_substitution(command: tree.Simple) -> tree.Substitution | None:
    """The first one that may be worked out ahead of the rest of the command."""
    for word in command.words or [assignment.value for assignment in command.assignments[:1]]:
        if "||" in word.text or "else" in word.text or "esac" in word.text:
            for part in word.parts:
                if isinstance(part, tree.Substitution) and part.kind == "$" and _ends_in_choice(part.body):
                    return part
    return None


def _ends_in_choice(body: tree.Command) -> bool:
    if isinstance(body, tree.Sequence):
        return bool(body.commands) and _ends_in_choice(body.commands[-1])
    return isinstance(body, tree.AndOr | tree.If | tree.Case)
