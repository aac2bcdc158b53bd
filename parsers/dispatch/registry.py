"""Which code reads which program. A module is imported only when a command needs it."""

from __future__ import annotations

# Programs that write no file, whatever their arguments.
READERS = frozenset(
    """
    ack ag apropos b2sum basenc bat bc bg bzcat cal caller cksum clear cloc cmp col colordiff column comm compgen df
    diff diff3 dig dirs disown du expand expr factor fg fmt fold free getconf getent groups hash help hexdump host jobs
    join jq kill killall last ldd locale logname lsblk lscpu lsof man md5 mdfind more netstat nl nm nslookup numfmt
    objdump od otool paste pbcopy pbpaste pgrep pidof ping pkill pr printenv ps pstree readelf rev sha224sum sha384sum
    shellcheck ss stat strings sum sw_vers tac times tokei tput tsort tty type ulimit umask unalias unexpand uptime
    users vm_stat w wait whatis whereis who xzcat yes zcat zgrep zipinfo zstdcat
    """.split()
)
# Programs that have a handler only to work out what they print.
PRINTERS = frozenset(
    "echo printf cat ls grep egrep fgrep head tail cut tr wc basename dirname realpath readlink md5sum sha1sum "
    "sha256sum sha512sum shasum".split()
)
# Programs that print nothing unless asked to.
SILENT = frozenset(
    ": true false sleep sync cp mv rm rmdir mkdir touch ln chmod chown chgrp install unlink truncate".split()
)
# Programs that leave what they start running after they have ended.
DETACHING = frozenset("setsid screen start-stop-daemon daemon daemonize systemd-run at batch".split())
# Programs that may install or remove Python packages.
INSTALLERS = tuple(
    "pip pip-sync pipx uv poetry pdm rye pipenv hatch conda mamba micromamba pixi brew apt apt-get dnf yum apk pacman "
    "zypper port nix mise".split()
)

_FAMILIES = {
    "programs.output.echo": {"succeed": ": true sleep sync", "fail": "false", "echo": "echo"},
    "programs.output.printers": {
        "printf": "printf",
        "seq": "seq",
        "date": "date",
        "one_name": "whoami hostname uname uuidgen id",
        "one_number": "nproc",
        "which": "which",
        "checksum": "md5sum sha1sum sha256sum sha512sum shasum",
        "openssl": "openssl",
    },
    "programs.output.paths": {
        "basename": "basename",
        "dirname": "dirname",
        "realpath": "realpath readlink",
        "ls": "ls",
        "file": "file",
    },
    "programs.output.filters": {
        "cat": "cat",
        "head_or_tail": "head tail",
        "cut": "cut",
        "shuf": "shuf",
        "tr": "tr",
        "wc": "wc",
        "uniq": "uniq",
        "tee": "tee sponge",
    },
    "programs.output.sort": {"sort": "sort"},
    "programs.output.grep": {"grep": "grep egrep fgrep"},
    "programs.output.ripgrep": {"ripgrep": "rg"},
    "programs.find.command": {"find": "find"},
    "programs.runners.xargs": {"xargs": "xargs"},
    "programs.runners.fd": {"fd": "fd fdfind"},
    "programs.runners.parallel": {"parallel": "parallel"},
    "programs.files.copy": {"cp": "cp", "mv": "mv", "ln": "ln link", "install": "install", "rename": "rename"},
    "programs.files.coreutils": {
        "rm": "rm unlink trash trash-put rimraf del-cli",
        "rmdir": "rmdir",
        "mkdir": "mkdir mkdirp",
        "touch": "touch",
        "chmod": "chmod chown chgrp chattr chflags",
        "mktemp": "mktemp",
        "dd": "dd",
        "split": "split",
        "csplit": "csplit",
    },
    "programs.files.sed": {"sed": "sed"},
    "programs.files.editors": {"ed": "ed red", "vim": "ex vi vim nvim"},
    "programs.files.patches": {"patch": "patch", "apply_patch": "apply_patch applypatch"},
    "programs.files.yq": {"yq": "yq"},
    "programs.files.macos": {"plist_buddy": "PlistBuddy", "defaults": "defaults", "ditto": "ditto"},
    "programs.files.tar": {"tar": "tar bsdtar"},
    "programs.files.archivers": {
        "unzip": "unzip",
        "zip_": "zip",
        "seven_zip": "7z 7za 7zz",
        "cpio": "cpio",
        "ar": "ar",
    },
    "programs.files.compressors": {
        "compress": "gzip gunzip pigz unpigz bzip2 bunzip2 xz unxz lzma unlzma zstd unzstd lz4 brotli",
    },
    "programs.files.downloads": {"curl": "curl", "wget": "wget"},
    "programs.files.rsync": {"rsync": "rsync scp"},
    "programs.git.github": {"gh": "gh"},
    "programs.files.sqlite": {"sqlite": "sqlite3"},
    "programs.packages.go": {"go": "go"},
    "programs.packages.cmake": {"cmake": "cmake"},
    "programs.packages.compilers": {"cargo": "cargo", "cc": "cc gcc g++ c++ clang clang++", "tsc": "tsc"},
    "programs.packages.common": {"other_packages": "bundle composer"},
    "programs.packages.node": {"node_packages": "npm pnpm yarn"},
    "programs.packages.python": {
        "uv": "uv",
        "python_projects": "poetry pdm pipenv rye hatch",
        "pip": "pip",
    },
    "programs.runners.wrappers": {
        "wrapper": "sudo doas timeout nice nohup stdbuf setsid ionice chrt taskset caffeinate unbuffer time busybox "
        "corepack chronic strace sandbox-exec taskpolicy cross-env shx xvfb-run arch xcrun",
        "env": "env",
        "flock": "flock",
        "lockf": "lockf",
        "watch": "watch",
        "su": "su runuser",
        "script": "script",
        "package_runner": "npx pnpx bunx uvx",
        "subcommand_wrapper": "doppler fnm direnv asdf pyenv rbenv conda micromamba pixi pipx dotenv dotenv-cli "
        "op volta",
        "rtk": "rtk",
        "line_runner": "hyperfine nix-shell tmux",
        "coverage": "coverage",
        "writeguard": "writeguard",
    },
    "shell.command": {"shell": "bash sh zsh dash ksh ash"},
    "inline.python.command": {"python": "python py pypy ipython"},
    "inline.javascript.command": {"node": "node nodejs tsx ts-node", "bun": "bun", "deno": "deno"},
    "inline.one_liners.command": {"perl": "perl", "ruby": "ruby"},
    "inline.awk.command": {"awk": "awk gawk mawk nawk"},
    "programs.tasks.script_groups": {
        "run_all": "npm-run-all npm-run-all2 run-s run-p",
        "concurrently": "concurrently conc",
        "cross_env_shell": "cross-env-shell",
    },
    "programs.tasks.make.command": {"make": "make gnumake"},
    "programs.tasks.just.command": {"just": "just"},
    "programs.tasks.mise.command": {"mise": "mise"},
    "programs.git.command": {"git": "git"},
}

HANDLERS = {
    name: (module, function)
    for module, functions in _FAMILIES.items()
    for function, names in functions.items()
    for name in names.split()
}
