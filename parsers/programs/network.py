"""Programs that fetch or synchronise files."""

from __future__ import annotations

import posixpath
import re

from parsers import holes, transfer
from parsers.call import Call
from parsers.files import Files
from parsers.machine import FOLDER
from parsers.programs.options import Options, Syntax, gnu
from parsers.world import UNDECIDED

_CURL = Syntax(
    "-o|--output= -O|--remote-name|--remote-name-all -J|--remote-header-name --output-dir= --url= -D|--dump-header= "
    "-c|--cookie-jar= --trace= --trace-ascii= --stderr= --libcurl= --etag-save= --hsts= --alt-svc= -w|--write-out= "
    "-H|--header= -d|--data= --data-raw= --data-binary= --data-urlencode= --json= -F|--form= -X|--request= -u|--user= "
    "-A|--user-agent= -e|--referer= -b|--cookie= -m|--max-time= --connect-timeout= -x|--proxy= -T|--upload-file= "
    "-K|--config= -r|--range= -C|--continue-at= -E|--cert= --key= --cacert= --retry= --retry-delay= --resolve= -z= "
    "--proto= --max-redirs= --limit-rate= --unix-socket= -U= -Y= -y= -Q= -P= -t="
)
_WGET = gnu(
    "-O|--output-document= -P|--directory-prefix= -o|--output-file= -a|--append-output= --save-cookies= --spider "
    "-r|--recursive -m|--mirror -p|--page-requisites -x|--force-directories -i|--input-file= --content-disposition "
    "--header= -U|--user-agent= -t|--tries= -T|--timeout= -w|--wait= -l|--level= -A|--accept= -R|"
    "--reject= -e|--execute= "
    "--post-data= --post-file= --user= --password= -n= -D= -Q= -B= -I= -X= --method= --body-data="
)
_RSYNC = Syntax(
    "-n|--dry-run --list-only -a|--archive -r|--recursive -R|--relative -L|--copy-links -e|--rsh= "
    "--exclude= --include= "
    "-f|--filter= --exclude-from= --include-from= --files-from= --log-file= --backup-dir= --suffix= -T|--temp-dir= "
    "--link-dest= --compare-dest= --copy-dest= --chmod= --chown= --bwlimit= --timeout= --port= --max-size= --min-size= "
    "--rsync-path= --write-batch= -B= -M= --ignore-existing --existing"
)
_SCP = Syntax("-r -P= -i= -o= -F= -l= -c= -S= -J=")
_GH = Syntax(
    "-R|--repo= -D|--dir= -O|--output= -p|--pattern= -n|--name= -A|--archive= -b|--branch= -u|--upstream-remote-name= "
    "-d|--delete-branch -c|--clone|--checkout"
)


def _remote_name(url: str) -> str:
    name = transfer.base_name(re.sub(r"[?#].*|^\w+://[^/]*", "", url, flags=re.DOTALL))
    return holes.NAME if re.search(r"[\[{]", name) else name


def curl(call: Call) -> int:
    options, files = _CURL.scan(call.arguments), call.files
    outputs = [re.sub(r"#\d", holes.NAME, path) for path in options.values("-o") if path != "-"]
    if options.has("-O"):
        urls = options.operands + options.values("--url")
        outputs += [holes.NAME if options.has("-J") else _remote_name(url) for url in urls]
    for path in filter(None, outputs):
        path = f"{folder}/{path}" if (folder := options.value("--output-dir")) else path
        if options.has("--create-dirs"):
            files.make_folder(posixpath.dirname(path))
        files.write(path)
    logs = options.values(
        "-D", "-c", "--trace", "--trace-ascii", "--stderr", "--libcurl", "--etag-save", "--hsts", "--alt-svc"
    )
    logs += [path for text in options.values("-w") for path in re.findall(r"%output\{(?:>>)?([^}]*)\}", text)]
    logs += [url[7:] for url in options.operands if options.has("-T") and url.startswith("file://")]
    for path in logs:
        if path not in ("-", "%"):
            files.write(path)
    return call.opaque() if options.has("-K") else UNDECIDED


def wget(call: Call) -> int:
    options, files = _WGET.scan(call.arguments), call.files
    for path in options.values("-O", "-o", "-a", "--save-cookies"):
        if path != "-":
            files.write(path)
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


def _is_remote(path: str) -> bool:
    return ":" in path.partition("/")[0]


def rsync(call: Call) -> int:
    options, files = (_RSYNC if call.name == "rsync" else _SCP).scan(call.arguments), call.files
    for path in options.values("--log-file", "--write-batch"):
        files.write(path)
    if len(options.operands) < 2 or options.has("-n", "--list-only"):
        return UNDECIDED
    *sources, destination = options.operands
    recurses = options.has("-a", "-r") if call.name == "rsync" else options.has("-r")
    if not _is_remote(destination):
        for folder in options.values("--backup-dir"):
            files.inside(destination).fill(folder)
        for source in sources:
            _synchronise(call, options, source, destination, recurses, len(sources) > 1)
    for source in sources if options.has("--remove-source-files") else ():
        if not _is_remote(source):
            below = (
                [path for path, _ in files.disk.walk(files.resolve(source))] if files.is_folder(source) else [source]
            )
            for path in below:
                files.remove(path)
    return UNDECIDED


def _synchronise(call: Call, options: Options, source: str, destination: str, recurses: bool, is_many: bool) -> None:
    files, is_remote = call.files, _is_remote(source)
    name = source.partition(":")[2] if is_remote else source
    is_tree = recurses and (
        not posixpath.splitext(name)[1] if is_remote else files.node(source).kind in (FOLDER, "unsure")
    )
    if options.has("-R"):
        target = f"{destination}/{name.rpartition('/./')[2]}"
    elif is_tree and name.endswith("/") and call.name == "rsync":
        target = destination
    else:
        is_folder = is_many or (is_tree and call.name == "rsync")
        target = transfer.landing(
            files, re.sub(r"[*?]", holes.NAME, name) if is_remote else name, destination, is_folder
        )
    if options.has("--files-from") or (is_tree and (is_remote or not files.node(source).exists)):
        files.fill(destination if options.has("--files-from") else target)
    elif is_tree:
        _synchronise_tree(
            files, options, files.resolve(source), target, "" if name.endswith("/") else transfer.base_name(name)
        )
    elif not files.is_folder(source):
        files.make_folder(posixpath.dirname(target))
        files.write(target, follow=call.name == "scp")


def _synchronise_tree(files: Files, options: Options, source: str, target: str, top: str) -> None:
    from parsers.programs.ignoring import glob_filter

    files.make_folder(posixpath.dirname(target.rstrip("/")))
    deletes = any(name.startswith("--del") for name, _ in options.found)
    patterns = [] if options.has("--include", "-f", "--include-from") else options.values("--exclude")
    if not patterns and not files.is_folder(target):
        transfer.copy(files, source, target, recursive=True)
        return
    excluded, disk = (
        glob_filter([f"{{,*/}}{p}" if "/" in p.strip("/") and p[0] != "/" else p for p in patterns]),
        files.disk,
    )

    def listing(folder: str) -> dict[str, str]:
        def is_wanted(path: str) -> bool:
            return not excluded((top + path[len(folder) :]).lstrip("/"))

        return {path[len(folder) :]: kind for path, kind in disk.walk(folder, is_wanted) if is_wanted(path)}

    sent = listing(source)
    for rest in listing(files.resolve(target)) if deletes and files.is_folder(target) else ():
        if rest not in sent:
            files.remove(target + rest, recursive=True)
    files.make_folder(target)
    for rest, kind in sent.items():
        if not (options.has("--ignore-existing") and files.node(target + rest).exists):
            files.make_folder(target + rest) if kind == FOLDER else files.replace(target + rest)


def gh(call: Call) -> int:
    at = call.arguments.index("--") if "--" in call.arguments else len(call.arguments)
    options, files = _GH.scan(call.arguments[:at]), call.files
    command, operands = " ".join(options.operands[:2]), options.operands[2:]
    if command == "pr checkout" or options.operands[:1] == ["co"] or (command == "issue develop" and options.has("-c")):
        from parsers.programs.git.switching import switch_to_pull_request

        return switch_to_pull_request(call, "".join(options.operands[-1:]))
    if command in ("repo clone", "gist clone") or (command in ("repo fork", "repo create") and options.has("-c")):
        return call.run(
            ["git", "clone", "--", *(f"https://github.com/{name}" for name in operands[:1]), *operands[1:2]]
        )
    if command in ("release download", "run download"):
        folder, output, names = options.value("-D") or ".", options.value("-O"), options.values("-p")
        if output:
            files.write("" if output == "-" else output)
        elif names and command == "release download":
            files.make_folder(folder)
            for name in names:
                files.write(f"{folder}/{re.sub(r'[*?]', holes.NAME, name)}")
        else:
            files.fill(folder)
        return UNDECIDED
    is_plain = (
        command.partition(" ")[0]
        in "api auth browse cache gist issue label pr release repo run search status workflow".split()
    )
    moves_branch = command == "repo sync" or (command in ("pr merge", "pr close") and options.has("-d"))
    return UNDECIDED if is_plain and not moves_branch else call.opaque()
