"""The programs' entry points. They import late, so that each call loads only what it needs."""

import gc
import os
import sys

from guard.importing import take_short_cut

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    Function = Callable[[], None]


def _in_utf8() -> None:
    """Clients and policies spell paths in UTF-8, whatever the locale."""
    if sys.getfilesystemencoding() != "utf-8":
        os.execv(sys.executable, [sys.executable, "-Xutf8", *sys.orig_argv[1:]])


def _on_roomy_stack(function: "Function") -> "Function":
    """CPython keeps frames in blocks of 16 kB, and maps a block anew each time that a call crosses into it.

    A loop at such an edge runs three times slower. A frame that asks for much room gets one block for all below it.
    """
    function.__code__ = function.__code__.replace(co_stacksize=2**15)
    return function


@_on_roomy_stack
def main() -> None:
    _in_utf8()
    take_short_cut()
    arguments = sys.argv[1:]
    if arguments[:1] == ["hook"] and "--help" not in arguments:
        hook()
    if arguments[:1] == ["run"] and "--" in arguments[:-1]:
        _run_without_click(arguments[1:])
    if arguments == ["status"]:
        _status_without_click()
    from guard.cli.main import cli

    cli(prog_name="writeguard")


def _run_without_click(arguments: list[str]) -> None:
    """It may wrap each of a client's commands, so it must start quickly. Returns if the options are unusual."""
    gc.disable()
    from guard.clients import NAMES
    from guard.fence.launch import run_for_user

    end = arguments.index("--")
    options = dict(zip(arguments[0:end:2], arguments[1:end:2], strict=False))
    session, client = options.pop("--session", ""), options.pop("--client", "")
    if end % 2 == 0 and not options and client in ("", *NAMES):
        os._exit(run_for_user(arguments[end + 1 :], session, client))


def _status_without_click() -> None:
    """A client's status line runs it after every message."""
    gc.disable()
    from guard.status import print_status

    print_status()
    os._exit(0)


@_on_roomy_stack
def hook() -> None:
    """Any status but 2 lets the call run, so even a failed import must end in 2."""
    status = 2
    gc.disable()  # the process is too short-lived to gain from it
    try:
        _in_utf8()
        take_short_cut()
        from guard.hook.run import run_hook

        status = run_hook(sys.argv[1:])
    except BaseException as error:
        os.write(2, f"writeguard blocked this call, because it failed: {error!r}\n".encode(errors="replace"))
    finally:
        os._exit(status)


def fenced_shell() -> None:
    gc.disable()
    _in_utf8()
    take_short_cut()
    from guard.fence.shell_prefix import run_client_command

    os._exit(run_client_command(sys.argv[1:]))
