"""curl and wget."""

from __future__ import annotations

import posixpath
import re

from parsers.model import transfer
from parsers.model.call import Call
from parsers.model.world import UNDECIDED, Status
from parsers.programs import write_outputs
from parsers.programs.options import Options, Syntax, gnu
from parsers.text import holes

_CURL = Syntax(
    "-o|--output= -O|--remote-name|--remote-name-all -J|--remote-header-name --output-dir= --url= -D|--dump-header= "
    "-c|--cookie-jar= --trace= --trace-ascii= --stderr= --libcurl= --etag-save= --hsts= --alt-svc= -w|--write-out= "
    "-H|--header= -d|--data= --data-raw= --data-binary= --data-urlencode= --json= -F|--form= -X|--request= -u|--user= "
    "-A|--user-agent= -e|--referer= -b|--cookie= -m|--max-time= --connect-timeout= -x|--proxy= -T|--upload-file= "
    "-K|--config= -r|--range= -C|--continue-at= -E|--cert= --key= --cacert= --retry= --retry-delay= --resolve= -z= "
    "--proto= --max-redirs= --limit-rate= --unix-socket= -U= -Y= -y= -Q= -P= -t= "
    "-s|--silent -S|--show-error -L|--location -f|--fail --fail-with-body -v|--verbose -I|--head -i|--include "
    "-k|--insecure -N|--no-buffer -G|--get -g|--globoff -n|--netrc -R -Z|--parallel -#|--progress-bar -q -4 -6 "
    "--compressed --create-dirs --no-progress-meter --http1.1 --http2 --tlsv1.2 --retry-all-errors --retry-connrefused "
    "--retry-max-time= --noproxy= --form-string="
)
_CURL_LOGS = ("-D", "-c", "--trace", "--trace-ascii", "--stderr", "--libcurl", "--etag-save", "--hsts", "--alt-svc")
_WGET = gnu(
    "-O|--output-document= -P|--directory-prefix= -o|--output-file= -a|--append-output= --save-cookies= --spider "
    "-r|--recursive -m|--mirror -p|--page-requisites -x|--force-directories -i|--input-file= --content-disposition "
    "--header= -U|--user-agent= -t|--tries= -T|--timeout= -w|--wait= -l|--level= -A|--accept= -R|--reject= "
    "-e|--execute= --post-data= --post-file= --user= --password= -n= -D= -Q= -B= -I= -X= --method= --body-data= "
    "--rejected-log= --hsts-file= --warc-file= --default-page= --trust-server-names -E|--adjust-extension -q|--quiet "
    "-v|--verbose --no-verbose -c|--continue -N|--timestamping -S|--server-response --show-progress --progress= "
    "--no-check-certificate --no-clobber --no-parent -k|--convert-links --retry-connrefused --waitretry= --limit-rate= "
    "-4 -6"
)


def _remote_name(url: str) -> str:
    """The last part of the address's path, which is unknown if it holds a range or a list."""
    name = transfer.base_name(re.sub(r"[?#].*|^\w+://[^/]*", "", url, flags=re.DOTALL))
    return holes.NAME if re.search(r"[\[{]", name) else name


@_CURL.for_each_reading
def curl(call: Call, options: Options) -> Status:
    files, folder = call.files, options.value("--output-dir")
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


@_WGET.for_each_reading
def wget(call: Call, options: Options) -> Status:
    files = call.files
    write_outputs(files, options.values("-O", "-o", "-a", "--save-cookies", "--rejected-log", "--hsts-file"))
    write_outputs(files, [f"{prefix}.warc{holes.NAME}" for prefix in options.values("--warc-file")])
    if not all(re.match(r"\s*robots\s*=", setting) for setting in options.values("-e")):
        files.locate(call.world.unknown("the settings after `-e`"))
    if options.has("-O", "--spider"):
        return UNDECIDED
    folder = options.value("-P") or "."
    if options.has("-r", "-m", "-p", "-x", "-i", "-E", "--content-disposition", "--trust-server-names"):
        files.fill(folder)
        return UNDECIDED
    for url in options.operands:
        files.make_folder(folder)
        name = _remote_name(url) or options.value("--default-page") or "index.html"
        files.write(f"{folder}/{name}")
    return UNDECIDED
