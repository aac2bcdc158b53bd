"""Where a colleague can get writeguard. It is on no package index, so that is where this copy came from."""

from __future__ import annotations

import json
import os
import re
from importlib import metadata
from urllib.parse import unquote, urlsplit

from guard.common import GuardError
from parsers.machine import Machine

_NETWORK_SCHEMES = ("https", "http", "ssh", "git")
_SAFE = r"[\w+:/@.~%=#-]+"  # needs no quoting in a shell or in an entry
# A user or a password before the host, even one with a slash in it. Git's own account is no secret.
_USER_PART = r"://(?!git@[^/@]*/)[^/]*@|://[^/@]*:(?!\d+/)[^/@]*/.*@|^[^/]*:[^/]*@"
# A folder's name that looks like a token, which is how some package hosts take one.
_TOKEN_FOLDER = r"/(?=[^/]*\d)(?=[^/]*[A-Za-z])[\w=-]{16,}/"


def own_source() -> str:
    """What to give pipx, or "" if this copy came from nowhere that another machine can reach."""
    try:
        origin = json.loads(metadata.distribution("writeguard").read_text("direct_url.json") or "{}")
    except (metadata.PackageNotFoundError, ValueError):
        return ""
    url, checkout = origin.get("url", ""), origin.get("vcs_info")
    if url.startswith("file:"):
        folder = unquote(urlsplit(url).path)
        is_clone = os.path.exists(f"{folder}/.git")  # not just a folder in some other repository
        remote = Machine(os.environ).git(folder, "config", "--get", "remote.origin.url") if is_clone else None
        return _public(remote.strip(), "git+") if remote else ""
    if not checkout:
        is_signed = urlsplit(url).query or re.search(_TOKEN_FOLDER, urlsplit(url).path)
        return "" if is_signed else _public(url)
    revision = f"@{checkout['requested_revision']}" if checkout.get("requested_revision") else ""
    folder = f"#subdirectory={origin['subdirectory']}" if origin.get("subdirectory") else ""
    return _public(url, f"{checkout['vcs']}+", revision + folder)


def _public(url: str, prefix: str = "", suffix: str = "") -> str:
    """The URL without its credentials, or "" for a path on this machine."""
    if short := re.fullmatch(r"([^/:@]+@[^/:]+):/?(.*)", url):  # git's way to write an ssh URL
        url = f"ssh://{short[1]}/{short[2]}"
    parts = urlsplit(url)
    if parts.scheme not in _NETWORK_SCHEMES:
        return ""
    user, _, host = parts.netloc.rpartition("@")
    service_account = "git@" if parts.scheme == "ssh" and user == "git" else ""
    source = f"{prefix}{parts.scheme}://{service_account}{host}{parts.path}{suffix}"
    return source if re.fullmatch(_SAFE, source) and not re.search(_USER_PART, source) else ""


def checked(source: str) -> str:
    """A source that the user has given for the team's settings, which will be committed."""
    if not re.fullmatch(_SAFE, source) or source.startswith("-"):
        raise GuardError("--source takes one URL or path, as pipx does, with no spaces, quotes or query")
    if re.search(_USER_PART, source):
        raise GuardError("--source holds a user name or a credential, which would be committed; leave it out")
    return source


def source_in(settings_text: str) -> str:
    """The source that a team's settings already name."""
    found = re.search(rf"to run: pipx install ({_SAFE})", settings_text)
    return found[1] if found else ""
