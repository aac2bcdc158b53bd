"""The words without which Perl code cannot change a file."""

import re

_WRITING = (
    r"open|link|rename|mkdir|rmdir|ch(?:mod|own)|utime|truncate|system|exec|qx|readpipe|`|eval|require|syscall|"
    r"\b(?:do|use|no|tie)\b|::|ARGV|\^I|\b\w*ee\w*\s*(?:;|$)"
)


def may_write(code: str) -> bool:
    return bool(re.search(_WRITING, code))
