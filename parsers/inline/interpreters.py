"""The handlers of all interpreters."""

from parsers.inline.awk.command import awk
from parsers.inline.javascript.command import bun, deno, node
from parsers.inline.perl.command import perl
from parsers.inline.python.command import python
from parsers.inline.ruby.command import ruby

__all__ = ["awk", "bun", "deno", "node", "perl", "python", "ruby"]
