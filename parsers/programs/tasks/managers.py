"""Node's package managers, and the options that each takes."""

from __future__ import annotations

from enum import Enum

from parsers.model.call import Call
from parsers.model.files import Files
from parsers.programs.configuration import folders_upwards, parse_json, text_in, text_of
from parsers.programs.options import Syntax

_SHARED_OPTIONS = (
    "-C|--prefix|--dir|--cwd= --filter|-F|--filter-prod= --registry= --tag= --loglevel= --reporter= --cache= "
    "--pack-destination= --omit= --include= --location= --package= -g|--global --script-shell= --userconfig= "
    "-y --yes --frozen-lockfile --offline --run "
    "-s|--silent -q|--quiet -h|--help --if-present --ignore-scripts --parallel --sequential --stream --no-bail "
)
_OPTIONS = {
    "npm": "-c|--call= --workspace|-w= --workspaces|-ws|--ws --include-workspace-root|-iwr",
    "pnpm": "--shell-mode|-c --recursive|-r --workspace-root|-w --workspace-concurrency= --resume-from= "
    "--changed-files-ignore-pattern= --test-pattern= --store-dir=",
    "yarn": "--workspace-root|-T|--top-level",
    "bun": "-c|--config= --preload|-r= --elide-lines= --env-file= --shell=",
}
IN_ANY_ORDER = {program: Syntax(_SHARED_OPTIONS + options) for program, options in _OPTIONS.items()}
NPM_IN_ANY_ORDER = IN_ANY_ORDER["npm"]  # npm takes its options from anywhere before `--`, even for a script
_SYNTAX = {program: Syntax(_SHARED_OPTIONS + options, stops=True) for program, options in _OPTIONS.items()}
_SYNTAX["node"] = Syntax("")


class Manager(Enum):
    NPM = "npm"
    PNPM = "pnpm"
    YARN_CLASSIC = "yarn 1"
    YARN_BERRY = "yarn 2 and later"
    BUN = "bun"
    NODE = "node"  # with `--run`

    @property
    def program(self) -> str:
        return self.value.split()[0]

    @property
    def syntax(self) -> Syntax:
        return _SYNTAX[self.program]


def manager_of(call: Call) -> Manager:
    if call.name != "yarn":
        return Manager(call.name)
    files = call.files.inside(_SYNTAX["yarn"].scan(call.arguments).value("-C") or ".")
    for folder in folders_upwards(files.cwd):
        if yarn := _yarn_asked_for(files, folder):
            return yarn
    return Manager.YARN_CLASSIC


def _yarn_asked_for(files: Files, folder: str) -> Manager | None:
    manifest = parse_json(text_of(files, f"{folder}/package.json") or "{}") or {}
    wanted = text_in(manifest, "packageManager")
    if wanted.startswith("yarn@1."):
        return Manager.YARN_CLASSIC
    if wanted.startswith("yarn@") or files.node(f"{folder}/.yarnrc.yml").exists:
        return Manager.YARN_BERRY
    return None
