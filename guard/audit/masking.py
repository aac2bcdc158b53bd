"""Keep secrets and file contents out of the log."""

from __future__ import annotations

import re

LONGEST_COMMAND = 2000
MASK = "***"
_VALUE = r"""(?:"[^"]*"?|'[^']*'?|[^\s"'&;|]+)"""
_SECRET_NAME = (
    r"(?:token|secret|passw(?:or)?d|passphrase|pwd(?<=\wpwd)|pass\b|api[-_]?key|(?:access|private|"
    r"secret)[-_]?key|_key\b|credentials?|auth\b)"
)
# Each keeps its first group, and masks the rest of the match.
_SECRETS = (
    rf"(?i)({_SECRET_NAME}[\w-]{{0,30}}[\"']?\s?[=:]\s?){_VALUE}",
    rf"(?i)(--?[\w-]{{0,30}}{_SECRET_NAME} +)(?!-){_VALUE}",
    r"""(?i)((?:authorization|cookie):\s*|\bbearer\s+)[^"'\n]+""",
    r"(://[^/\s:@]*:)[^/\s@]+(?=@)",
    r"((?:\s-u|--user)[ =]?[\"']?[^\s:]+:)[^\s\"']+",
    rf"(\b(?:mysql\w*|mariadb)\b[^|;&\n]*\s-p|\bsshpass\s+-p\s*|\blogin\b[^|;&\n]*\s-p\s+){_VALUE}",
    r"()\b(?:gh[pousr]_|github_pat_|glpat-|sk-|[sr]k_(?:live|test)_|xox[abeprs]-|npm_|hf_|pypi-|AIza|ya29\.)[\w-]{10,}",
    r"()\b(?:AKIA|ASIA)[A-Z0-9]{16}|()\beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*",
    r"(?s)(-----BEGIN [A-Z ]*PRIVATE KEY-----).*?(?:-----END|\Z)",
)
_DOCUMENT = r"""(?<!<)<<(?!<)-?\s*\\?(?:'([^'\n]*)'|"([^"\n]*)"|([^\s;&|<>()]+))"""
_RUNS_CODE = r"\b(?:python[\d.]*|node|perl|ruby|bash|sh|zsh)\b(?![./])[^|;&<>]*$"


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
    awaited: list[tuple[str, bool]] = []
    for line in command.split("\n") if "<<" in command else [command]:
        if not awaited:
            head = line[: LONGEST_COMMAND * 2]
            awaited = [
                (m[1] or m[2] or m[3] or "", bool(re.search(_RUNS_CODE, head[: m.start()])))
                for m in re.finditer(_DOCUMENT, head)
            ]
        elif line.strip() == awaited[0][0]:
            del awaited[0]
        elif not awaited[0][1]:
            kept += ["[contents left out]"] * (kept[-1] != "[contents left out]")
            continue
        kept.append(line)
    return "\n".join(kept)
