"""The programs' entry points. They import late, so that each call loads only what it needs."""

import gc
import os
import sys


def _in_utf8() -> None:
    """Clients and policies spell paths in UTF-8, whatever the locale."""
    if sys.getfilesystemencoding() != "utf-8":
        os.execv(sys.executable, [sys.executable, "-Xutf8", *sys.orig_argv[1:]])


def main() -> None:
    _in_utf8()
    arguments = sys.argv[1:]
    if arguments[:1] == ["hook"] and "--help" not in arguments:
        hook()
    if arguments[:2] == ["run", "--"] and arguments[2:]:
        _run_without_click(arguments[2:])
    if arguments == ["status"]:
        _status_without_click()
    import signal

    from guard.cli.main import cli

    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # end quietly when the reader of a pipe has gone
    cli(prog_name="writeguard")


def _run_without_click(command: list[str]) -> None:
    """`run` may wrap each of a client's commands. With no options, there is nothing to parse."""
    gc.disable()
    from guard.fence.launch import run_for_user

    os._exit(run_for_user(command))


def _status_without_click() -> None:
    """A client's status line runs `status` after every message."""
    gc.disable()
    from guard.conversation.status import print_status

    print_status()
    os._exit(0)


def hook() -> None:
    """Any status but 2 lets the call run, so even a failed import must end in 2."""
    status = 2
    gc.disable()  # the process is too short-lived to gain from it
    try:
        _in_utf8()
        from guard.hook.run import run_hook

        status = run_hook(sys.argv[1:])
    except BaseException as error:
        os.write(2, f"writeguard blocked this call, because it failed: {error!r}\n".encode(errors="replace"))
    finally:
        os._exit(status)


def fenced_shell() -> None:
    gc.disable()
    _in_utf8()
    from guard.fence.shell_prefix import run_client_command

    os._exit(run_client_command(sys.argv[1:]))
