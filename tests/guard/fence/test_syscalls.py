"""The numbers of the trapped calls, against the kernel's headers."""

import re
from pathlib import Path

import pytest

from guard.fence.exact import syscalls

HEADERS = {"x86_64": "x86_64-linux-gnu/asm/unistd_64.h", "aarch64": "asm-generic/unistd.h"}
FIRST_SHARED_NUMBER = 424  # from here on, all architectures number their calls alike


@pytest.mark.parametrize("machine", HEADERS)
def test_numbers(machine):
    header, architecture = Path("/usr/include", HEADERS[machine]), syscalls.ARCHITECTURES[machine]
    if not header.exists():
        pytest.skip(f"needs {header}")
    defined = {
        name: int(number) for name, number in re.findall(r"#define __NR(?:3264)?_(\w+)\s+(\d+)", header.read_text())
    }
    ours = {call.name: call.numbers[architecture.column] for call in syscalls.SYSCALLS}
    ours |= syscalls.WITHHELD | {"seccomp": architecture.seccomp}
    too_new = {name for name, number in ours.items() if name not in defined and (number or 0) >= FIRST_SHARED_NUMBER}
    assert {name: defined.get(name) for name in ours.keys() - too_new} == {
        name: ours[name] for name in ours.keys() - too_new
    }
