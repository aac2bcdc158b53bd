"""cat, which passes on text, or the members of an archive."""

from __future__ import annotations

from parsers.model.call import Call
from parsers.model.world import Status
from parsers.programs.operands import is_one_tar_file, status_after_reading
from parsers.programs.options import Options, gnu

_CAT = gnu("")


def cat(call: Call) -> Status:
    options = _CAT.scan(call.arguments)
    if is_one_tar_file(options.operands) and not options.found:
        from parsers.programs.files.archives import print_archive

        print_archive(call, options.operands[0])
    else:
        call.print(lambda: _text(call, options))
    return status_after_reading(call.files, options.operands)


def _text(call: Call, options: Options) -> str | None:
    from parsers.programs.output.filters import joined_input

    return joined_input(call, options.operands) if options.has_only("-u") else None
