"""curl and wget."""

from __future__ import annotations

import posixpath
import re

from parsers.model import transfer
from parsers.model.call import Call
from parsers.model.world import UNDECIDED, Status
from parsers.programs.operands import write_outputs
from parsers.programs.options import Options, Syntax, gnu
from parsers.text import holes

_CURL = Syntax(
    "-o|--output= -O|--remote-name|--remote-name-all -J|--remote-header-name --output-dir= --url= -D|--dump-header= "
    "-c|--cookie-jar= --trace= --trace-ascii= --stderr= --libcurl= --etag-save= --hsts= --alt-svc= -w|--write-out= "
    "-H|--header= -d|--data= --data-raw= --data-binary= --data-urlencode= --json= -F|--form= -X|--request= -u|--user= "
    "-A|--user-agent= -e|--referer= -b|--cookie= -m|--max-time= --connect-timeout= -x|--proxy= -T|--upload-file= "
    "-K|--config= -r|--range= -C|--continue-at= -E|--cert= --key= --cacert= --retry= --retry-delay= --resolve= -z= "
    "--proto= --max-redirs= --limit-rate= --unix-socket= -U= -Y= -y= -Q= -P= -t="
)
_CURL_LOGS = ("-D", "-c", "--trace", "--trace-ascii", "--stderr", "--libcurl", "--etag-save", "--hsts", "--alt-svc")
_WGET = gnu(
    "-O|--output-document= -P|--directory-prefix= -o|--output-file= -a|--append-output= --save-cookies= --spider "
    "-r|--recursive -m|--mirror -p|--page-requisites -x|--force-directories -i|--input-file= --content-disposition "
    "--header= -U|--user-agent= -t|--tries= -T|--timeout= -w|--wait= -l|--level= -A|--accept= -R|--reject= "
    "-e|--execute= --post-data= --post-file= --user= --password= -n= -D= -Q= -B= -I= -X= --method= --body-data="
)


def _remote_name(url: str) -> str:
    """The last part of its path, which is unknown if it holds a range or a list."""
    name = transfer.base_name(re.sub(r"[?#].*|^\w+://[^/]*", "", url, flags=re.DOTALL))
    return holes.NAME if re.search(r"[\[{]", name) else name


def curl(call: Call) -> Status:
    options, files = _CURL.scan(call.arguments), call.files
    folder = options.value("--output-dir")
    for name in _downloaded_names(options):
        path = f"{folder}/{name}" if folder else name
        if options.has("--create-dirs"):
            files.make_folder(posixpath.dirname(path))
        files.write(path)
    for path in _other_outputs(options):
        if path not in ("-", "%"):  # standard output and standard error
            files.write(path)
    return call.opaque() if options.has("-K") else UNDECIDED


def _downloaded_names(options: Options) -> list[str]:
    names = [re.sub(r"#\d", holes.NAME, path) for path in options.values("-o") if path != "-"]
    if options.has("-O"):
        urls = options.operands + options.values("--url")
        names += [holes.NAME if options.has("-J") else _remote_name(url) for url in urls]
    return [name for name in names if name]


def _other_outputs(options: Options) -> list[str]:
    paths = options.values(*_CURL_LOGS)
    for template in options.values("-w"):
        paths += re.findall(r"%output\{(?:>>)?([^}]*)\}", template)
    if options.has("-T"):
        paths += [url.removeprefix("file://") for url in options.operands if url.startswith("file://")]
    return paths


def wget(call: Call) -> Status:
    options, files = _WGET.scan(call.arguments), call.files
    write_outputs(files, options.values("-O", "-o", "-a", "--save-cookies"))
    if options.has("-O", "--spider"):
        return UNDECIDED
    folder = options.value("-P") or "."
    if options.has("-r", "-m", "-p", "-x", "-i", "--content-disposition"):
        files.fill(folder)
        return UNDECIDED
    for url in options.operands:
        files.make_folder(folder)
        files.write(f"{folder}/{_remote_name(url) or 'index.html'}")
    return UNDECIDED
