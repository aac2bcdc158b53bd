"""The words without which Ruby code cannot change a file."""

import re

_WRITING = (
    r"File|Dir|IO|Pathname|Temp|Open3|Store|Logger|open|write|system|exec|spawn|syscall|eval|send|method|const_get|load|"
    r"require|ARGV|inplace|\$-i|`|%x"
)


def may_write(code: str) -> bool:
    return bool(re.search(_WRITING, code))
