"""Tool output: installed packages, virtual environments, caches and build output, all of which a tool makes again.

A wrong yes loses data or opens a secret, while a wrong no costs a copy. So a name that people also give to their own
folders needs git to ignore it, a marker file vouches only for what its tool makes, and nothing tracked ever counts.
"""

from __future__ import annotations

import os
from functools import cached_property, partial

from guard.policy import scratch
from parsers.machine import Machine, is_within
from parsers.text import holes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection

    from guard.policy.ignored import IgnoredFiles

# Names that only tools use. A notebook's checkpoints are left out, since they may be the only copy of earlier work.
_ALWAYS = (scratch.CACHE_FOLDERS - {".ipynb_checkpoints"}) | frozenset(
    """
    node_modules bower_components jspm_packages .pnpm-store site-packages dist-packages __pypackages__ .eggs .tox .nox
    .next .nuxt .svelte-kit .turbo .angular .docusaurus .vite .dart_tool .stack-work dist-newstyle elm-stuff zig-out
    CMakeFiles DerivedData .ccls-cache
    """.split()
)
_ALWAYS_ENDINGS = (".egg-info", ".dist-info", ".pyc", ".pyo", *scratch.CACHE_ENDINGS)
# Parts of folders that also hold state or settings, and the public certificates that bundled programs bring along.
_ALWAYS_BELOW = tuple(
    """
    /.terraform/providers /.terraform/modules /.yarn/cache /.yarn/unplugged /.pixi/envs /vendor/bundle
    /certifi/cacert.pem /botocore/cacert.pem
    """.split()
)
_IGNORED_FOLDERS = frozenset(
    "build _build .build dist target .output _site htmlcov coverage storybook-static .cache .gradle .astro".split()
)
_IGNORED_FOLDER_STARTS = ("cmake-build-", "bazel-")
_IGNORED_FILE_ENDINGS = (".o", ".lo", ".class", ".gcda", ".gcno")
# Lists of public authorities, which count where git ignores them in a folder that may be a build's.
_CERTIFICATE_BUNDLES = (
    "cacert.pem",
    "cacerts.pem",
    "ca-bundle.crt",
    "ca-bundle.pem",
    "ca-certificates.crt",
    "roots.pem",
)
_MAY_BE_BUILT = frozenset("out output site public bin obj lib libs release debug bundle package vendor deps".split())
# Ignored folders that count only beside one of these manifests, which are given by their endings.
_DOTNET = (".csproj", ".fsproj", ".vbproj")
_BESIDE_MANIFEST = {
    "out": (".vscodeignore", "next.config.js", "next.config.mjs", "next.config.ts", "foundry.toml"),
    "vendor": ("composer.json", "go.mod"),
    "deps": ("mix.exs", "rebar.config"),
    "Pods": ("Podfile",),
    "bin": _DOTNET,
    "obj": _DOTNET,
}
_ENVIRONMENT_NAMES = frozenset({".venv", "venv", "env", "ENV", "virtualenv"})
# An environment's `src` is left out: pip puts editable checkouts there, which people work in.
_ENVIRONMENT_PARTS = frozenset(
    "bin lib lib64 include share etc man Lib Include Scripts pyvenv.cfg CACHEDIR.TAG .gitignore .lock".split()
)
# What build systems leave in a build folder of any name, and what shows that it is a source folder as well.
_BUILD_MARKERS = ("CACHEDIR.TAG", "CMakeFiles", "meson-private")
_SOURCE_MARKERS = ("CMakeLists.txt", "meson.build", ".git")
_BUNDLE_DEPTH = 4  # folders above a bundle that are looked at
_SETUP_TIME = 2_000_000_000  # nanoseconds between a tool's making its first folders and its marker


class OutputFinder:
    """Finds tool output and ignored files in a project's checkouts. Git and ignore files are read only when needed."""

    def __init__(self, machine: Machine, ignores_case: bool, roots: Collection[str]) -> None:
        self._machine = machine
        self._ignores_case = ignores_case
        self._roots = sorted(roots, key=len, reverse=True)
        self._found: set[str] = set()  # remembered, so that a folder still counts while it is removed, marker first

    @cached_property
    def ignored(self) -> IgnoredFiles:
        from guard.policy.ignored import IgnoredFiles

        return IgnoredFiles(self._machine, self._ignores_case, self._roots)

    def is_checkout(self, folder: str) -> bool:
        return any(is_within(root, folder) for root in self._roots)

    def around(self, path: str, is_folder: bool) -> str:
        """Return the outermost tool output that the path is or lies in, or "" if there is none."""
        entry = next((root for root in self._roots if is_within(path, root)), None)
        if entry is None:
            return ""
        for name in path[len(entry) :].split("/")[1:]:
            entry = f"{entry}/{name}"
            if entry in self._found:
                return entry
            if not holes.is_known(name) or name == ".git":
                break
            as_folder = is_folder or entry != path
            is_ignored = partial(self._is_ignored, entry, as_folder)
            if is_tool_output(entry, as_folder, is_ignored) and not self.ignored.may_track(entry):
                self._found.add(entry)
                return entry
        return ""

    def _is_ignored(self, path: str, is_folder: bool) -> bool:
        return self.ignored.is_listed(path, is_folder)

    def expect_environment(self, folder: str) -> None:
        """For a command that is about to make a virtual environment. A folder that is not there has nothing to lose."""
        if not os.path.lexists(folder):
            self._found.add(f"{folder}/lib")


def is_tool_output(path: str, is_folder: bool, is_ignored: Callable[[], bool]) -> bool:
    """Whether a tool makes this entry, with all that is in it.

    For a caller that walks down from the project's root, and knows that git tracks nothing of the entry.
    `Boundary.is_tool_output` answers for any path.
    """
    folder, _, name = path.rpartition("/")
    if name in _ALWAYS or name.endswith(_ALWAYS_ENDINGS) or path.endswith(_ALWAYS_BELOW):
        return True
    if name in _ENVIRONMENT_PARTS and _is_part_of_environment(folder, name, is_ignored):
        return True
    if name in _CERTIFICATE_BUNDLES:
        return not _MAY_BE_BUILT.isdisjoint(folder.lower().split("/")[-_BUNDLE_DEPTH:]) and is_ignored()
    if not is_folder:
        return scratch.is_cache(name) or (name.endswith(_IGNORED_FILE_ENDINGS) and is_ignored())
    if name in _IGNORED_FOLDERS or name.startswith(_IGNORED_FOLDER_STARTS):
        return is_ignored()
    if name in _BESIDE_MANIFEST and any(entry.endswith(_BESIDE_MANIFEST[name]) for entry in _entries(folder)):
        return is_ignored()
    return _is_whole_environment(path) or (_is_build_folder(path) and is_ignored())


def _entries(folder: str) -> list[str]:
    try:
        return os.listdir(folder)
    except (OSError, ValueError):
        return []


def _marker_in(folder: str, names: tuple[str, ...]) -> str:
    return next((f"{folder}/{name}" for name in names if os.path.lexists(f"{folder}/{name}")), "")


def _is_part_of_environment(folder: str, name: str, is_ignored: Callable[[], bool]) -> bool:
    if os.path.basename(folder) in _ENVIRONMENT_NAMES and name in ("lib", "lib64") and is_ignored():
        return True  # even before its marker is written, and after it is removed
    marker = f"{folder}/pyvenv.cfg"
    if not os.path.lexists(marker) or os.path.lexists(f"{folder}/.git"):
        return False
    return _is_only_an_environment(folder) or not _holds_older(f"{folder}/{name}", marker, _SETUP_TIME)


def _is_only_an_environment(folder: str) -> bool:
    """Whether it has an interpreter and nothing foreign, which holds even after a copy has changed its files' times."""
    return os.path.lexists(f"{folder}/bin/python") and _ENVIRONMENT_PARTS.issuperset(_entries(folder))


def _is_whole_environment(folder: str) -> bool:
    if os.path.lexists(f"{folder}/conda-meta/history"):  # conda installs only into an empty folder
        has_packages = any(name.endswith(".json") for name in _entries(f"{folder}/conda-meta"))
        return has_packages and os.path.isdir(f"{folder}/bin") and os.path.isdir(f"{folder}/lib")
    if not os.path.lexists(f"{folder}/pyvenv.cfg"):
        return False
    return all(
        name in _ENVIRONMENT_PARTS and _is_part_of_environment(folder, name, lambda: False) for name in _entries(folder)
    )


def _is_build_folder(folder: str) -> bool:
    marker = _marker_in(folder, _BUILD_MARKERS)
    if not marker or _marker_in(folder, _SOURCE_MARKERS):
        return False
    if marker.endswith(".TAG"):
        return not _holds_older(folder, marker, slack=0)
    # These markers are folders that each build changes, so the oldest entry in them tells when the tool came.
    inside = [f"{marker}/{name}" for name in _entries(marker)]
    return bool(inside) and not _holds_older(folder, min(inside, key=_changed_at), _SETUP_TIME)


def _holds_older(folder: str, marker: str, slack: int) -> bool:
    """Whether something was in the folder before the marker, which then was put among files that are not the tool's."""
    marked_at = _changed_at(marker)
    paths = [f"{folder}/{name}" for name in _entries(folder)] or [folder]
    return any(0 < _changed_at(path) < marked_at - slack for path in paths)


def _changed_at(path: str) -> int:
    """Unlike the time of modification, this one cannot be set back. 0 if nothing is there."""
    try:
        return os.lstat(path).st_ctime_ns
    except OSError:
        return 0
