"""Where secrets stand in a command, a path or a message: by their names, their shapes, or a program's options.

Compiling a pattern costs more than running it, so each has cues, one of which the text must hold in lower case.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

Span = tuple[int, int]

_FIRST_PIECE = r"""\\"[^"]*"?|\$?"(?>(?:\\.|[^"\\])*)"?|\$?'[^']*'?|(?>(?:\\.|[^\s"'&;|])+)"""
_VALUE = rf"""(?:{_FIRST_PIECE})(?>(?:"[^"\s,]*"|'[^'\s,]*'|(?<![,)\]}}])(?:\\.|[^\s"'&;|,)\]}}])+)*)"""
_GAP = r"""(?:\s++(?:\\\n\s*+)?|["'],\s*+)"""  # between two words of a command, or of a list in code
_ARGUMENTS = r"""(?>(?:"[^"]*"|'[^']*'|\\\n|[^|;&\n])*)"""
_NAME = (
    r"(?:token|secret|passw(?:or)?d|passphrase|passcode|pwd(?<=[\w;]pwd)|pass\b|[-_]pw\b|_pat\b|credentials?|auth\b|"
    r"(?:api|access|account|private|secret|signing|license|master|encryption)[-_]?key|_key\b|cookie|session_?id|"
    r"webhook|bearer)"
)
_NAME_CUES = "token secret pass pw _pat credential auth key cookie session webhook bearer"
_PREFIXES = (
    "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- glrt- gldt- glptt- sk- sk_live_ sk_test_ rk_live_ rk_test_ whsec_ "
    "xoxa- xoxb- xoxe- xoxp- xoxr- xoxs- xapp- npm_ hf_ pypi- AIza ya29. GOCSPX- dop_v1_ doo_v1_ shpat_ shpss_ SG. "
    "hvs. hvb. lin_api_ ntn_ sbp_ tskey- dckr_pat_ gsk_ xai- r8_ pplx- sntrys_ sntryu_ ATATT AGE-SECRET-KEY- PMAK-"
).split()
_WEBHOOKS = (
    r"hooks\.slack\.com/\w+/|discord(?:app)?\.com/api/(?:v\d+/)?webhooks/|office(?:365)?\.com/webhook\w*/|"
    r"api\.telegram\.org/(?:file/)?bot|hc-ping\.com/|ifttt\.com/[^\s\"']*/key/|"
    r"""://(?:[\w-]+\.)*(?:web)?hooks?\.[\w.-]+/(?=[^\s"']*[\w-]{12})|"""
    r"""://[^\s"']{1,200}?[/_-](?:web)?hooks?(?:-test)?/(?=[^\s"']*(?=[\w-]*\d)[\w-]{12})"""
)

# The cues, and a pattern whose first group is the secret.
_ANYWHERE = (
    (_NAME_CUES, rf"""(?i){_NAME}[\w-]{{0,30}}\\?["']?\]?\s{{0,9}}(?::\s?\w+\s?=|=>|:=|[=:])\s{{0,9}}({_VALUE})"""),
    (_NAME_CUES, rf"(?i)(?:-|\bset +\S{{0,99}}?)[\w-]{{0,30}}{_NAME}{_GAP}(?![\"']?-|[<>])({_VALUE})"),
    ("authorization: cookie: bearer", r"""(?i)(?:(?:authorization|cookie):\s*|(?<![\w-])bearer\s+)([^"'\n]+)"""),
    ("password identified", rf"""(?i)(?:\bidentified (?:with \w+ )?by|\bpassword(?=\s+\\?['"]))\s+({_VALUE})"""),
    ("password", rf"\blogin\s+\S+\s+password\s+({_VALUE})"),
    # A password may hold @ and /, so it runs to the last @. A host and its port are no user and password.
    ("@", r"""://(?![^/\s:]*(?:\.[\w-]+|localhost|\]):\d{1,5}(?:/|\s|$))[^/\s:"'\[]*:([^\s"']+)@"""),
    ("@", r"://((?=[\w-]{16})[^/\s@]+)(?=@)"),
    ("@tcp( @unix(", r"""\w:([^\s"']+)@(?:tcp|unix)\("""),
    ("key= sig code= jwt=", r"""(?i)[?&](?:key|sig|signature|x-(?:amz|goog)-signature|code|jwt)=([^&\s"']+)"""),
    ("hook telegram hc-ping ifttt", rf"""(?i)(?:{_WEBHOOKS})([^\s"'|;<>]+)"""),
    ("-u", r"""(?:\s-u|--user)[ =]?(?:"[^":]+:([^"]+)|'[^':]+:([^']+)|[^\s:"']+:(?!//)([^\s"']+))"""),
    (
        "-stdin --with-token secret sudo passw login",
        rf"\b(?:echo|printf)\s+((?=\S){_ARGUMENTS})\|[^|;&\n]*"
        r"(?:--(?:password|token)-stdin|--with-token|secret (?:set|put|create)|sudo -\w*S|passwd|\blogin\b)",
    ),
    ("<<<", rf"(?:-stdin|--with-token|secret (?:set|put|create)|sudo -\w*S|passwd|\blogin\b)[^|;&\n]*<<<\s*({_VALUE})"),
    ("akia asia", r"(?<![A-Z0-9])((?:AKIA|ASIA)[A-Z0-9]{16})"),
    ("eyj", r"(?<![A-Za-z0-9])(eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)"),
    ("-----begin", r"(?s)-----BEGIN [A-Z ]*PRIVATE KEY(?: BLOCK)?-----(.*?)(?:-----END|\Z)"),
)


def _option(letters: str, flags: str = "") -> str:
    """A short option, whose value may follow at once. `flags` are the letters that may come before it in a cluster."""
    cluster = f"[{flags}]*" if flags else ""
    return rf"""[\s"']-{cluster}[{letters}](?:{_GAP}|=)?(?!-)({_VALUE})"""


# Programs, by how their names start, and a pattern for the secret among their arguments.
_BY_PROGRAM = (
    ("mysql mariadb 7z rar unrar", rf"""[\s"']-p(?!["'],)({_VALUE})"""),
    ("mongo cqlsh cypher-shell influx login twine useradd usermod rdesktop", _option("p")),
    ("sshpass", rf"\A{_option('p')}"),
    ("sqlcmd bcp osql isql tsql mssql-cli zip unzip ipmitool mosquitto_", _option("P", "rqej")),
    ("ldap", _option("w", "x")),
    ("redis-cli valkey-cli keydb-cli", _option("a")),
    ("ssh-keygen", _option("NP")),
    ("security", _option("wp")),
    ("snmp", _option("cAX")),
    ("login", _option("t")),
    ("openssl", rf"(?:\s-[kK]|\spasswd(?>(?:\s+-salt\s+\S+|\s+-\S+)*))\s+({_VALUE})"),
    ("curl", _option("b", "sSLfkiIvgG#")),
    ("curl", r"""\s(?:-[sSLfkiIvgG#]*[uUE]|--proxy-user|--cert)[ =]*["']?[^\s:]*:([^\s"']+)"""),
    ("http xh", r"""\s-a\s+["']?[^\s:]+:([^\s"']+)"""),
    ("smb rpcclient lftp", r"""\s(?:-[uU]|--user(?:name)?)[ =]*["']?[^\s%,]+[%,]([^\s"']+)"""),
    ("xfreerdp", rf"\s/p:({_VALUE})"),
    ("sqlplus expdp impdp", rf"""\s["']?\w+/({_VALUE})"""),
    ("htpasswd", rf"\A(?=.*\s-[a-zA-Z]*b)(?:\s+(?!\d?[<>]){_VALUE})*\s+(?!\d?[<>])({_VALUE})"),
    ("rabbitmqctl", rf"\s(?:add_user|change_password|authenticate_user)\s+\S+\s+({_VALUE})"),
    ("mysqladmin", rf"\spassword\s+({_VALUE})"),
    ("vault cargo", rf"\A\s+login\s+(?!-)({_VALUE})"),
    ("secret", rf"\s(?:-b|--body|--value|--from-literal=[\w.-]+)[ =]+({_VALUE})"),
)


def spans_in(text: str) -> Iterator[Span]:
    """Yield each secret's (start, end). Spans may overlap."""
    folded = text.lower()
    for cues, pattern in _ANYWHERE:
        if any(cue in folded for cue in cues.split()):
            yield from _matches(pattern, text)
    for prefix in _PREFIXES:
        if prefix in text:
            # A digit or a capital tells a token from words, as in `npm_config_registry`.
            yield from _matches(rf"(?<![A-Za-z0-9])({re.escape(prefix)}(?=[\w-]*[A-Z0-9])[\w-]{{10,}})", text)
    for names, pattern in _BY_PROGRAM:
        for name in names.split():
            if name in text:
                yield from _among_arguments(name, pattern, text)


def _matches(pattern: str, text: str, offset: int = 0) -> Iterator[Span]:
    for match in re.finditer(pattern, text):
        start, end = match.span(match.lastindex or 0)
        yield offset + start, offset + end


def _among_arguments(program: str, pattern: str, text: str) -> Iterator[Span]:
    for call in re.finditer(rf"""(?<![\w.-]){re.escape(program)}[\w.-]*+["']?(?=[\s,])({_ARGUMENTS})""", text):
        yield from _matches(pattern, call[1], call.start(1))


def is_secret_name(name: str) -> bool:
    """Whether a variable of this name holds a secret."""
    folded = name.lower()
    return any(cue in folded for cue in _NAME_CUES.split()) and bool(re.search(_NAME, folded))
