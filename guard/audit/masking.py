"""Keep secrets and file contents out of the log."""

from __future__ import annotations

import re

LONGEST_COMMAND = 2000
MASK = "***"
_VALUE = r"""(?:\\"[^"]*"?|\$?"[^"]*"?|\$?'[^']*'?|[^\s"'&;|]+)"""
_SECRET_NAME = (
    r"(?:token|secret|passw(?:or)?d|passphrase|pwd(?<=\wpwd)|pass\b|api[-_]?key|(?:access|private|secret)[-_]?key|"
    r"_key\b|credentials?|auth\b)"
)
# Each keeps its first group, and masks the rest of the match.
_SECRETS = (
    rf"(?i)({_SECRET_NAME}[\w-]{{0,30}}\\?[\"']?\]?\s{{0,9}}(?::\s?\w+\s?=|[=:])\s{{0,9}}){_VALUE}",
    rf"(?i)((?:--?|\bset +\S{{0,99}}?)[\w-]{{0,30}}{_SECRET_NAME} +)(?!-){_VALUE}",
    r"""(?i)((?:authorization|cookie):\s*|\bbearer\s+)[^"'\n]+""",
    r"(://[^/\s:@]*:|://(?=[\w-]{16}))[^/\s@]+(?=@)",
    r"""(?i)([?&](?:key|sig|signature|x-amz-signature|code)=)[^&\s"']+""",
    r"((?:\s-u|--user)[ =]?[\"']?[^\s:]+:)[^\s\"']+",
    rf"(\b(?:mysql\w*|mariadb)\b[^|;&\n]*\s-p|\bsshpass\s+-p\s*|\blogin\b[^|;&\n]*\s-p\s+){_VALUE}",
    rf"(\bredis-cli\b[^|;&\n]*\s-a\s+|\bsecret\s+set\b[^|;&\n]*\s(?:-b|--body)[ =]+){_VALUE}",
    r"(\b(?:echo|printf)\s+)[^|;&\n]+?(?=\s*\|[^|;&\n]*(?:--password-stdin|--with-token|secret set|sudo -S))",
    r"()\b(?:gh[pousr]_|github_pat_|glpat-|sk-|[sr]k_(?:live|test)_|xox[abeprs]-|npm_|hf_|pypi-|AIza|ya29\.)[\w-]{10,}",
    r"()\b(?:AKIA|ASIA)[A-Z0-9]{16}|()\beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*",
    r"(?s)(-----BEGIN [A-Z ]*PRIVATE KEY-----).*?(?:-----END|\Z)",
)
_DOCUMENT = r"""(?<!<)<<(?!<)(-?)\s*\\?(?:'([^'\n]*)'|"([^"\n]*)"|([^\s;&|<>()]+))"""
_ARITHMETIC = r"\(\([^()]*\)\)"
# An interpreter that is the command itself, and that is given no script to run.
_RUNS_CODE = (
    r"(?:^|[;&|(]|\brun\s)\s*(?:\S*/bin/)?(?:python[\d.]*|node|perl|ruby|bash|sh|zsh)"
    r"(?:\s+--?[\w=-]+(?<![cem]))*(?:\s+-(?:\s[^|;&<>]*)?)?\s*$"
)
_LEFT_OUT = "[contents left out]"


def masked(text: str) -> str:
    for pattern in _SECRETS:
        text = re.sub(pattern, lambda match: (match[1] or "") + MASK, text)
    return text


def loggable(command: str) -> tuple[str, bool]:
    """The command as the log keeps it, and whether that is too little to judge it again."""
    kept = _without_documents(command)
    shown = masked(kept[: LONGEST_COMMAND * 2])
    if len(shown) > LONGEST_COMMAND or len(kept) > LONGEST_COMMAND * 2:
        shown = f"{shown[:LONGEST_COMMAND]}… [cut from {len(command):,} characters]"
    return shown, shown != command


def _without_documents(command: str) -> str:
    """A here-document is a file's contents, unless an interpreter runs it."""
    kept: list[str] = []
    awaited: list[tuple[str, str, bool]] = []  # the delimiter, what may stand before it, and whether it ends code
    for line in command.split("\n") if "<<" in command else [command]:
        if not awaited:
            head = re.sub(_ARITHMETIC, "0", line[: LONGEST_COMMAND * 2])
            awaited = [
                (m[2] or m[3] or m[4] or "", "\t" * len(m[1]), bool(re.search(_RUNS_CODE, head[: m.start()])))
                for m in re.finditer(_DOCUMENT, head)
            ]
        elif line.lstrip(awaited[0][1]) == awaited[0][0]:
            del awaited[0]
        elif not awaited[0][2]:
            kept += [_LEFT_OUT] * (kept[-1] != _LEFT_OUT)
            continue
        kept.append(line)
    return "\n".join(kept)
