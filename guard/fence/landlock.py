"""Landlock, through its three system calls. Run as a script, it restricts itself and then becomes the command.

It imports nothing of ours, so that it starts quickly inside the sandbox.
"""

import ctypes
import os
import stat
import struct
import sys

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_WRITE_FILE, REMOVE_FOLDER, _REFER, _TRUNCATE = 1 << 1, 1 << 4, 1 << 13, 1 << 14
_REMOVE_AND_MAKE = sum(1 << bit for bit in range(4, 13))
EVERYTHING = _WRITE_FILE | _REMOVE_AND_MAKE | _REFER | _TRUNCATE
OLDEST_ABI = 3  # before it, truncating a file was not restricted
_NO_NEW_PRIVILEGES, _DROP_FROM_BOUNDING_SET, _CAPABILITY_VERSION = 38, 24, 0x20080522
_PATH_ONLY = 0o10000000  # O_PATH, which a Python built against an old C library lacks
FAILED = 125

_libc = ctypes.CDLL(None, use_errno=True)


def is_available() -> bool:
    return sys.platform == "linux" and int(_libc.syscall(_CREATE_RULESET, None, ctypes.c_size_t(0), 1)) >= OLDEST_ABI


def _checked(result: int, what: str) -> int:
    if result < 0:
        raise OSError(ctypes.get_errno(), f"{what}: {os.strerror(ctypes.get_errno())}")
    return result


def restrict(grants: list[tuple[int, str]]) -> None:
    """From here on, this process and its children have only these rights, each at and below its path."""
    ruleset = _checked(_libc.syscall(_CREATE_RULESET, struct.pack("Q", EVERYTHING), ctypes.c_size_t(8), 0), "Landlock")
    for rights, path in grants:
        try:
            descriptor = os.open(path, _PATH_ONLY)
        except OSError:
            continue
        is_folder = stat.S_ISDIR(os.fstat(descriptor).st_mode)
        # A rule that is refused, as for a pipe, grants nothing, so its result does not matter.
        _libc.syscall(
            _ADD_RULE, ruleset, 1, struct.pack("=Qi", rights if is_folder else _WRITE_FILE | _TRUNCATE, descriptor), 0
        )
        os.close(descriptor)
    _checked(_libc.prctl(_NO_NEW_PRIVILEGES, 1, 0, 0, 0), "no_new_privs")
    _checked(_libc.syscall(_RESTRICT_SELF, ruleset, 0), "Landlock")
    os.close(ruleset)
    for capability in range(64):
        _libc.prctl(_DROP_FROM_BOUNDING_SET, capability, 0, 0, 0)
    _checked(_libc.capset(ctypes.create_string_buffer(struct.pack("Ii", _CAPABILITY_VERSION, 0)), bytes(24)), "capset")


def become(command: list[str], default_signals: list[int]) -> int:
    """Returns, with a shell's status for it, only if the command cannot be started."""
    _libc.signal.argtypes = ctypes.c_int, ctypes.c_void_p
    for number in default_signals:
        _libc.signal(number, None)
    try:
        os.execvp(command[0], command)
    except OSError as error:
        print(f"writeguard: {command[0]}: {error.strerror}", file=sys.stderr)
        return 127 if isinstance(error, FileNotFoundError) else 126


def _main(signals: str, *words: str) -> int:
    """The arguments: signals to reset, then RIGHTS:PATH for each grant, then `--` and the command."""
    end = words.index("--")
    try:
        if end:
            restrict([(int(rights), path) for rights, _, path in (word.partition(":") for word in words[:end])])
    except OSError as error:
        print(f"writeguard: the fence could not be set up, so nothing ran: {error}", file=sys.stderr)
        return FAILED
    return become(list(words[end + 1 :]), [int(number) for number in signals.split(",")])


if __name__ == "__main__":
    sys.exit(_main(*sys.argv[1:]))
