"""The Mac's own writers that no table row can describe."""

from __future__ import annotations

import posixpath
import re

from parsers.model import transfer
from parsers.model.call import Call
from parsers.model.world import UNDECIDED, Status
from parsers.programs import write_outputs
from parsers.programs.files.archives import extract, members_of
from parsers.programs.options import Syntax
from parsers.text import holes

_PLIST_BUDDY = Syntax("-c= -x -l")
_DEFAULTS = Syntax("-host= -app= -currentHost", clusters=False, stops=True)
_DITTO = Syntax(
    "--arch= --bom= --zlibCompressionLevel= --keepBinariesList= --keepBinariesPattern= -c -x -k -z -j -v -V -X "
    "--keepParent --sequesterRsrc --rsrc --norsrc --extattr --noextattr --qtn --noqtn --acl --noacl"
)


def plist_buddy(call: Call) -> Status:
    options = _PLIST_BUDDY.scan_strictly(call.files, call.arguments)
    commands = options.values("-c") or call.instructions().splitlines()
    if not all(re.match(r"(?i)\s*(?:(?:print|help|exit|quit)\b|$)", command) for command in commands):
        for path in options.operands[:1]:
            call.files.write(path)
    return UNDECIDED


def defaults(call: Call) -> Status:
    options = _DEFAULTS.scan_strictly(call.files, call.arguments)
    if len(options.operands) < 2:
        return UNDECIDED
    verb, domain, *rest = options.operands
    if verb in ("write", "delete", "rename", "import"):
        call.files.write(_domain_file(call, domain, is_for_host=options.has("-currentHost", "-host")))
    elif verb == "export":
        write_outputs(call.files, rest[:1])
    return UNDECIDED


def _domain_file(call: Call, domain: str, is_for_host: bool) -> str:
    if "/" in domain or holes.open_hole(domain):
        return domain.removesuffix(".plist") + ".plist"
    if domain in ("-g", "-globalDomain", "NSGlobalDomain"):
        domain = ".GlobalPreferences"
    elif domain == "-app":
        domain = holes.NAME
    home = call.variable("HOME") or call.world.unknown("$HOME")
    name = f"ByHost/{domain}.{holes.NAME}" if is_for_host else domain.removesuffix(".plist")
    return f"{home}/Library/Preferences/{name}.plist"


def ditto(call: Call) -> Status:
    options, files = _DITTO.scan_strictly(call.files, call.arguments), call.files
    if len(options.operands) < 2:
        return UNDECIDED
    sources, destination = transfer.sources_and_destination(files, options.operands)
    if options.has("-c"):
        write_outputs(files, [destination])
        return UNDECIDED
    for source in sources:
        if options.has("-x"):
            files.make_folder(destination)
            extract(files.inside(destination), members_of(files, source))
        else:
            _merge(call, source, destination, has_several_sources=len(sources) > 1)
    return UNDECIDED


def _merge(call: Call, source: str, destination: str, has_several_sources: bool) -> None:
    """What is in a folder lands directly in the destination."""
    files = call.files
    if files.is_folder(source):
        source = source.rstrip("/") + "/"
    else:
        destination = transfer.landing(files, source, destination, is_folder=has_several_sources)
    files.make_folder(posixpath.dirname(destination.rstrip("/")))
    transfer.copy(files, source, destination, recursive=True)
