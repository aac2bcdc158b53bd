"""Ask what writeguard's hook would say of a command or an edit. Nothing is run or logged.

The names in `__all__` are the public interface. They are safe from several threads, and change no setting of the
process that calls them.
"""

from writeguard import _shadowing  # noqa: F401  (it must run before `guard` is imported)
from writeguard._check import Error, check, check_path
from writeguard._verdict import Unresolved, Verdict, Write

__all__ = ["Error", "Unresolved", "Verdict", "Write", "check", "check_path"]
