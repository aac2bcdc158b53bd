"""Tools' own cache and state folders, which stay writable inside the fence.

The conventional places are open as a class. The other rows are for tools that keep to no convention.
"""

from __future__ import annotations

import os
import re
import sys

from guard.common import environment
from guard.state import state_folder
from parsers.machine import is_within


class Row:
    """A folder, and the variables that move it.

    `opens` names the entries that are writable, if not all are. `closes` names those that are not. A name that ends
    in `*` stands for all that begin with it, and one that ends in `?` is closed only once it exists, since its tool
    makes it at the first start. With `programs`, only they may write there.
    """

    def __init__(self, folder: str, variables: str = "", opens: str = "", closes: str = "", programs: str = "") -> None:
        self.folder = folder
        self.variables = variables.split()
        self.opens = opens.split()
        self.closes = closes.split()
        self.programs = programs.split()


_GNUPG = "gpg gpg2 gpgsm gpgconf gpg-agent keyboxd dirmngr scdaemon"
# Shells load scripts from their folders, and the others keep programs there, or the list of files that they trust.
_SHELLS = "bash zsh fish nushell oh-my-zsh oh-my-posh p10k-* zinit antidote zsh4humans starship"
_RUN_FROM_STATE = f"{_SHELLS} writeguard nix home-manager systemd mise direnv nvim/trust"
_RUN_FROM_DATA = f"{_RUN_FROM_STATE} sh env nvim vim emacs tmux git gh pipx gem flatpak chezmoi claude".split()
_BROWSERS = ("chromium", "google-chrome", "google-chrome-for-testing")
_CHROMIUM = "chromium chrome chrome-headless-shell headless_shell electron"
_BROWSER_STATE = ("Crash Reports", "Crashpad")
_SUPPORT = "~/Library/Application Support"
TABLE = (
    # The conventional places
    Row("~/.cache", "XDG_CACHE_HOME", closes=f"{_SHELLS} nvim/luac dein sheldon opencode copilot"),
    Row("~/.local/state", "XDG_STATE_HOME", closes=_RUN_FROM_STATE),
    Row("/var/cache", closes="debconf"),
    Row("/usr/local/share/.cache"),  # the home folder of some tools, when they run as root
    *(Row(f"~/Library/{name}") for name in ("Caches", "Logs", "HTTPStorages", "Saved Application State")),
    # Browsers and fonts
    *(Row(f"$XDG_CONFIG_HOME/{name}/{part}") for name in _BROWSERS for part in _BROWSER_STATE),
    *(Row(f"$XDG_CONFIG_HOME/{name}-headless") for name in _BROWSERS),
    *(Row(f"{_SUPPORT}/{name}/Crashpad") for name in ("Chromium", "Google/Chrome", "Google/Chrome for Testing")),
    Row("~/.pki/nssdb", programs=_CHROMIUM),
    Row("$XDG_DATA_HOME/pki/nssdb", programs=_CHROMIUM),
    Row("$XDG_RUNTIME_DIR/dconf"),
    Row("~/.fontconfig"),
    # JavaScript
    Row("~/.npm", "npm_config_cache NPM_CONFIG_CACHE"),
    Row("~/.node-gyp", "npm_config_devdir"),
    Row("$XDG_DATA_HOME/pnpm", "PNPM_HOME", opens="store .tools package-manager-store _tmp_*"),
    Row("~/Library/pnpm", opens="store .tools package-manager-store _tmp_*"),
    Row("~/.pnpm-store", "npm_config_store_dir pnpm_config_store_dir"),
    Row("~/.yarn/berry", "YARN_GLOBAL_FOLDER YARN_CACHE_FOLDER"),
    Row("$XDG_DATA_HOME/yarn/berry"),
    Row("$XDG_CONFIG_HOME/yarn/link"),
    Row("/usr/local/share/.config/yarn/link"),
    Row("~/.pm2", "PM2_HOME", closes="modules/* dump.pm2*"),
    Row("$XDG_RUNTIME_DIR/fnm_multishells"),
    Row("~/.nvm/.cache"),
    Row("~/.bun", "BUN_INSTALL", opens="install/cache"),
    Row("", "BUN_INSTALL_CACHE_DIR DENO_DIR COREPACK_HOME PLAYWRIGHT_BROWSERS_PATH CYPRESS_CACHE_FOLDER"),
    Row("$XDG_CONFIG_HOME/configstore", opens="update-notifier-*"),
    Row("$XDG_CONFIG_HOME/nextjs-nodejs"),
    Row("~/Library/Preferences/nextjs-nodejs"),
    Row(f"{_SUPPORT}/turborepo", closes="config.json"),
    Row("$XDG_CONFIG_HOME/turborepo", opens="telemetry.json"),
    Row("$XDG_DATA_HOME/turborepo"),
    # Python
    Row("$XDG_DATA_HOME/uv", closes="tools/* credentials"),
    Row("$XDG_DATA_HOME/uv/tools", "UV_TOOL_DIR", opens=".lock .gitignore"),
    Row("", "UV_CACHE_DIR UV_PYTHON_INSTALL_DIR PIP_CACHE_DIR POETRY_CACHE_DIR POETRY_VIRTUALENVS_PATH PDM_CACHE_DIR"),
    Row("", "PRE_COMMIT_HOME RUFF_CACHE_DIR MYPY_CACHE_DIR PYTHONPYCACHEPREFIX HF_HOME TORCH_HOME"),
    Row("$XDG_DATA_HOME/virtualenv", "VIRTUALENV_OVERRIDE_APP_DATA"),
    Row("$XDG_DATA_HOME/virtualenvs", "WORKON_HOME", closes="pre* post* initialize"),
    Row("$XDG_DATA_HOME/hatch", "HATCH_DATA_DIR"),
    Row("$XDG_DATA_HOME/jupyter/runtime", "JUPYTER_RUNTIME_DIR"),
    Row(f"{_SUPPORT}/virtualenv"),
    Row(f"{_SUPPORT}/hatch", closes="config.toml"),
    Row("~/Library/Jupyter/runtime"),
    Row("~/.conda/pkgs", "CONDA_PKGS_DIRS"),
    # Rust, Go and C
    Row("~/.cargo", "CARGO_HOME", opens="registry git advisory-db* .package-cache* .global-cache*"),
    Row("", "CARGO_TARGET_DIR SCCACHE_DIR"),
    Row("~/.rustup", "RUSTUP_HOME", closes="settings.toml?", programs="rustup cargo rustc"),
    Row("~/go", "GOPATH", opens="pkg"),
    Row("", "GOCACHE GOMODCACHE GOTMPDIR GOLANGCI_LINT_CACHE ZIG_GLOBAL_CACHE_DIR"),
    Row("$XDG_CONFIG_HOME/go/telemetry"),
    Row(f"{_SUPPORT}/go/telemetry"),
    Row("~/.ccache", "CCACHE_DIR", closes="ccache.conf"),
    Row("~/.conan2", "CONAN_HOME", opens="p"),
    # The JVM and .NET
    Row("~/.gradle", "GRADLE_USER_HOME", closes="init.d init.gradle* gradle.properties"),
    Row("~/.m2", "MAVEN_USER_HOME", opens="repository wrapper build-cache"),
    Row("~/.ivy2", opens="cache local jars .sbt.*"),
    Row("~/.sbt", opens="boot preloaded 1.0/zinc 1.0/server 1.0/staging"),
    Row("", "COURSIER_CACHE"),
    Row("~/.java", opens=".userPrefs fonts"),
    Row("/etc/.java/.systemPrefs"),
    Row("~/.konan", "KONAN_DATA_DIR"),
    Row("$XDG_DATA_HOME/kotlin"),
    Row(f"{_SUPPORT}/kotlin"),
    Row("~/.android", "ANDROID_USER_HOME", opens="cache build-cache analytics.settings debug.keystore*"),
    Row("~/.nuget/packages", "NUGET_PACKAGES"),
    Row("$XDG_DATA_HOME/NuGet", "NUGET_HTTP_CACHE_PATH"),
    Row("~/.dotnet", closes="tools dotnet sdk shared host"),
    # Other languages
    Row("~/.bundle/cache", "BUNDLE_USER_CACHE"),
    Row("~/.gem/specs", "GEM_SPEC_CACHE"),
    Row("~/.composer/cache", "COMPOSER_CACHE_DIR"),
    Row("~/.pub-cache", "PUB_CACHE", closes="bin global_packages"),
    Row("~/.hex", "HEX_HOME", opens="packages cache.ets*"),
    Row("~/.cabal", "CABAL_DIR", opens="packages store logs"),
    Row("~/.stack", "STACK_ROOT", closes="config.yaml hooks"),
    Row("~/.swiftpm", opens="cache security"),
    Row("~/Library/org.swift.swiftpm", opens="security"),
    Row("~/Library/Developer/Xcode/DerivedData"),
    Row("~/.terraform.d", opens="plugin-cache checkpoint_*"),
    Row("$XDG_STATE_HOME/mise", opens="tracked-configs"),
    Row("~/.docker/buildx", programs="docker docker-buildx docker-compose"),
    # Signing and pushing
    Row("~/.gnupg", "GNUPGHOME", closes="gpg.conf gpg-agent.conf dirmngr.conf scdaemon.conf", programs=_GNUPG),
    Row("$XDG_RUNTIME_DIR/gnupg", programs=_GNUPG),
    Row("~/.ssh", closes="config* rc environment authorized_keys* id_*", programs="ssh ssh-agent"),
)


class Place:
    """A real path with all below it, or with `is_prefix`, all paths that begin with its text."""

    def __init__(self, path: str, is_open: bool, programs: list[str]) -> None:
        self.is_prefix = path.endswith("*")
        self.path = path.removesuffix("*")
        self.is_open = is_open
        self.programs = programs

    def covers(self, path: str) -> bool:
        return path.startswith(self.path) if self.is_prefix else is_within(path, self.path)

    def existing_paths(self) -> list[str]:
        folder = os.path.dirname(self.path)
        if self.is_prefix and os.access(folder, os.R_OK) and os.path.isdir(folder):
            return [path for name in os.listdir(folder) if self.covers(path := f"{folder}/{name}")]
        return [self.path] if os.path.exists(self.path) else []


def existing_folders() -> list[str]:
    """The real paths of the table's folders that exist now, but for any that holds the guard's state."""
    folders = [os.path.realpath(folder) for _, folder in _located_rows() if os.path.isdir(folder)]
    state = os.path.realpath(state_folder())
    return [folder for folder in dict.fromkeys(folders) if _is_own_folder(folder) and not is_within(state, folder)]


def named_places(programs: list[str]) -> list[Place]:
    """The data and runtime folders that bear one of these programs' names.

    Those folders cannot be open as a class, since other applications keep the user's documents there.
    """
    names = [name for name in programs if re.fullmatch(r"\w[\w.-]*", name) and name not in _RUN_FROM_DATA]
    bases = [os.path.realpath(_bases()[base]) for base in ("$XDG_DATA_HOME", "$XDG_RUNTIME_DIR")]
    return [Place(f"{base}/{name}", True, []) for base in bases for name in names]


def places() -> list[Place]:
    """The open and closed places, in order: the last that covers a path decides."""
    from guard.fence.start_up import start_up_files  # which a command that stays in its project does not need

    found = []
    for row, spelled in _located_rows():
        folder = os.path.realpath(spelled)
        if _is_own_folder(folder):
            opened = [f"{folder}/{name}" for name in row.opens] or [folder]
            found += [Place(path, True, row.programs) for path in opened]
            closed = [f"{folder}/{name}" for name in row.closes]
            closed = [path.removesuffix("?") for path in closed if path[-1] != "?" or os.path.lexists(path[:-1])]
            found += [Place(path, False, []) for path in closed]
    found.sort(key=lambda place: len(place.path))
    # What runs when the user types a command, or when the guard starts, is no cache.
    running = [*environment.variable("PATH").split(os.pathsep), sys.base_prefix]
    for folder in filter(os.path.isabs, running):
        found += _closing(os.path.realpath(folder), found)
        found += [Place(path, False, []) for path in _linked_with(folder)]
    scripts = [path for path in start_up_files() if any(place.is_open and place.covers(path) for place in found)]
    return found + [Place(path, False, []) for path in scripts]


def _linked_with(folder: str) -> list[str]:
    """The links on the way to a folder on PATH, and in the user's own such folders, the targets of links."""
    paths = [link for link in (folder, os.path.dirname(folder)) if os.path.islink(link)]
    paths = [f"{os.path.realpath(os.path.dirname(link))}/{os.path.basename(link)}" for link in paths]
    if is_within(folder, environment.expand_home("~")) and os.path.isdir(folder) and os.access(folder, os.R_OK):
        paths += [os.path.realpath(entry.path) for entry in os.scandir(folder) if entry.is_symlink()]
    return paths


def _closing(folder: str, found: list[Place]) -> list[Place]:
    """A store that lies below a folder on PATH, as pnpm's does, is not on PATH itself."""
    below = [place for place in found if place.path.startswith(f"{folder}/")]
    return [Place(folder, False, []), *below]


def _is_own_folder(folder: str) -> bool:
    """A variable that names the home folder, or one above it, opens nothing."""
    return not is_within(os.path.realpath(environment.expand_home("~")), folder)


def _bases() -> dict[str, str]:
    home, variable = environment.expand_home("~"), environment.variable
    return {
        "~": home,
        "$XDG_CONFIG_HOME": variable("XDG_CONFIG_HOME") or f"{home}/.config",
        "$XDG_DATA_HOME": variable("XDG_DATA_HOME") or f"{home}/.local/share",
        "$XDG_STATE_HOME": variable("XDG_STATE_HOME") or f"{home}/.local/state",
        "$XDG_RUNTIME_DIR": variable("XDG_RUNTIME_DIR") or f"/run/user/{os.getuid()}",
    }


def _located_rows() -> list[tuple[Row, str]]:
    bases, variables = _bases(), environment.variables()
    names = set(variables)
    located = []
    for row in TABLE:
        base, slash, rest = row.folder.partition("/")
        folders = [f"{bases.get(base, base)}{slash}{rest}"]
        for name in names.intersection(row.variables):
            folders += variables[name].split(os.pathsep)
        located += [(row, folder) for folder in folders if folder.startswith("/")]
    return located
