"""The running client's command line, which says what no payload does."""


def arguments_of(process: str) -> list[str]:
    """Empty if they cannot be read. On a Mac an argument with spaces comes in pieces."""
    if not process.isdecimal():
        return []
    try:
        with open(f"/proc/{process}/cmdline", errors="replace") as file:
            return file.read().split("\0")
    except OSError:
        return _listed_by_ps(process)  # a Mac has no /proc


def _listed_by_ps(process: str) -> list[str]:
    import subprocess

    try:
        listing = subprocess.run(["ps", "-ww", "-o", "args=", "-p", process], capture_output=True, timeout=2)
    except (OSError, subprocess.TimeoutExpired):
        return []
    return listing.stdout.decode(errors="replace").split()


def values_of(arguments: list[str], *names: str) -> list[str]:
    """The values that are given to an option under any of its names."""
    values = []
    for argument, following in zip(arguments, [*arguments[1:], ""], strict=False):
        name, has_value, attached = argument.partition("=")
        if name in names:
            values.append(attached if has_value else following)
    return values
