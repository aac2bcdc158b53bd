"""Who made a record, on which machine and in which repository: what tells a team's logs apart."""

from __future__ import annotations

import os
import pwd
import re

from guard.common.checkouts import Checkouts, text_of
from guard.common.environment import variable

_REMOTE_URL = r'(?m)^\s*\[remote "([^"]*)"\][^\[]*?^\s*url\s*=\s*"?([^"\r\n]*)'


def source_of(checkouts: Checkouts) -> dict[str, str | None]:
    return {"user": _login_name(), "host": os.uname().nodename, "repository": _repository(checkouts)}


def _login_name() -> str:
    """As `getpass.getuser` finds it, whose imports would slow every block."""
    try:
        return variable("LOGNAME") or variable("USER") or pwd.getpwuid(os.getuid()).pw_name
    except KeyError:  # a container may run under an id that has no name
        return str(os.getuid())


def _repository(checkouts: Checkouts) -> str | None:
    """The remote's address, which all clones share. It is spelled alike for ssh and https, and holds no credentials."""
    urls = dict(re.findall(_REMOTE_URL, text_of(f"{checkouts.common_folder}/config"))) if checkouts.top else {}
    url = urls.get("origin") or next(iter(urls.values()), "")
    address = re.sub(r"^\w[\w+]*://(.*@)?|^[^/]*@|\?.*", "", url.strip())
    return re.sub(r":(\d+/)?", "/", address, count=1).rstrip("/").removesuffix(".git") or None
