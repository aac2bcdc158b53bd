"""What the installed programs import first. A project on PYTHONPATH may have its own `guard` or `parsers`."""

import os
import sys

if os.environ.get("PYTHONPATH") and not sys.flags.ignore_environment:
    _own = os.path.dirname(os.path.abspath(__file__))
    _foreign = set(map(os.path.abspath, os.environ["PYTHONPATH"].split(os.pathsep))) - {_own}
    sys.path.sort(key=lambda folder: os.path.abspath(folder) in _foreign)


def _refuse_windows() -> None:
    """Before any import that needs POSIX. With this status, a hook blocks its call."""
    if sys.platform == "win32":
        print("writeguard does not run on native Windows; install it, and your coding client, in WSL.", file=sys.stderr)
        sys.exit(2)


def main() -> None:
    _refuse_windows()
    from guard import entry

    entry.main()


def hook() -> None:
    _refuse_windows()
    try:
        from guard import entry
    except BaseException as error:  # any status but 2 lets the call run
        print(f"writeguard blocked this call, because it failed to load: {error!r}", file=sys.stderr)
        sys.exit(2)
    entry.hook()


def fenced_shell() -> None:
    _refuse_windows()
    from guard import entry

    entry.fenced_shell()
