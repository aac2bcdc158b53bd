"""What a bare `init` takes out of the project, and what it calls generated."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass

from guard.clients.registry import CLIENTS
from guard.policy.ignored import SELF_IGNORING
from guard.policy.patterns import Patterns, compile_rule, escaped
from guard.policy.problems import POLICY_FILE
from guard.policy.survey import Survey

SECRETS = """
    .env .env.* *.pem *.key id_rsa credentials.json .envrc .dev.vars *.p12 *.pfx *.jks *.keystore id_ecdsa id_ed25519
    *.tfstate
    """.split()
SECRET_TEMPLATES = (".env*.example", ".env*.sample", ".env*.template", ".env*.dist")
CI = ("/.github/workflows/", "/.gitlab-ci.yml", "/.circleci/")
GIT = "/.git/"
_OTHER_CI = """
    .github/actions .gitea/workflows .forgejo/workflows .gitlab/ci .buildkite .woodpecker .woodpecker.yml .drone.yml
    .travis.yml .cirrus.yml .teamcity .azure-pipelines azure-pipelines.yml bitbucket-pipelines.yml appveyor.yml
    .appveyor.yml cloudbuild.yaml Jenkinsfile
    """.split()
_VENDORED = set("vendor vendored _vendor _vendored third_party third-party thirdparty 3rdparty node_modules".split())
_MAY_BE_VENDORED = {"extern", "external", "externals", "deps"}  # if there is another's licence in it
_ARCHIVES = {"archive", "archives", "archived", "_archive", ".archive", "attic"}
_ARCHIVE_FILES = (".zip", ".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tar.xz", ".tar.zst", ".7z", ".rar")
_MOST_ARCHIVE_FILES = 10
_CODE = tuple(".py .js .jsx .ts .tsx .vue .go .rs .java .kt .rb .c .cc .cpp .cs .php .swift".split())
# Whole folders that a tool makes, where a `cacert.pem` or a `.env` is a package's and no secret.
TOOL_FOLDERS = set(
    """
    node_modules .pnpm-store .yarn .venv venv .tox .nox .pixi __pypackages__ target _build deps .gradle .next .nuxt
    .output .svelte-kit .turbo vendor Pods .terraform
    """.split()
)
_PYTHON_MANIFESTS = ("pyproject.toml", "requirements.txt", "setup.py")
_NAMES_A_SECRET = re.compile(
    r"""(?ix) secret | credential | passw(or)?d | private.?key | service.?account | api.?key | kubeconfig | vault
    | (^|[/*.])(env[.*]|envrc|dev\.vars|npmrc|pypirc|netrc|tfvars|tfstate|token(\.json)?$) | \.env\b(?!/)
    | \.(pem|key|p8|p12|pfx|jks|keystore|gpg|ppk|mobileprovision)$ | (^|/)(id_[a-z0-9]+\*?|\.?(ssh|aws|keys|certs)/?)$
    """
)
# Ignored because it is one person's own, not because a tool makes it.
_NAMES_A_PERSONAL_FILE = re.compile(
    r"""(?ix) (^|[/*._-])local([/*._-]|$) | (^|/)\.(idea|vscode|zed|fleet)\b | worktrees
    | (^|[/._-])(notes?|private|personal|drafts?|backups?|uploads)([/*._-]|$)
    """
)


@dataclass
class Group:
    """Patterns under one comment."""

    comment: str
    patterns: list[str]
    is_suggestion: bool = False  # written as comments


def allow_groups(survey: Survey) -> list[Group]:
    return [
        Group("The whole project, new files included", ["**"]),
        _excluded("Secrets and keys", _secrets(survey)),
        Group("Their templates hold none", list(SECRET_TEMPLATES)),
        _excluded("CI, which runs with the project's credentials", _ci(survey)),
        _excluded("Vendored and third-party code", _vendored(survey)),
        _excluded("Archives", _archives(survey)),
        _excluded("Submodules, which are other repositories", list(map(_folder_pattern, survey.submodules()))),
        _excluded("Git's own files, which git's commands still change", [GIT]),
    ]


def generated_groups(survey: Survey) -> list[Group]:
    output = [pattern for pattern in survey.ignore_patterns if _is_output(pattern)]
    by_tools = [pattern for pattern in output if _last_name(pattern) in TOOL_FOLDERS]
    others = [pattern for pattern in output if pattern not in by_tools]
    by_tools += _ignored_from_within(survey, known=by_tools)
    return [
        Group("From the ignore files", others),
        _excluded("Secrets are never output", _secrets(survey) if others else []),
        Group("Folders that a tool makes, with all that is in them", by_tools),
    ]


def _ignored_from_within(survey: Survey, known: list[str]) -> list[str]:
    """A tool may put an ignore file of its own in the folder that it makes, as uv does in `.venv`."""
    found = [f"/{name}/" for name in sorted(TOOL_FOLDERS) if "*" in survey.text(f"{name}/.gitignore").split()]
    if any(os.path.basename(path) in _PYTHON_MANIFESTS for path in survey.files):
        found = [f"{name}/" for name in SELF_IGNORING] + [p for p in found if _last_name(p) not in SELF_IGNORING]
    known_names = set(map(_last_name, known))
    return [pattern for pattern in found if _last_name(pattern) not in known_names]


def formatted_groups(survey: Survey) -> list[Group]:
    settings = sorted({name.partition("/")[0] for client in CLIENTS for name in client.project_settings})
    return [
        Group("CI, which `prettier --write .` and the like go through", _ci(survey)),
        Group("This file, and the agents' settings", [f"/{name}" for name in (POLICY_FILE, *settings)]),
    ]


def _ci(survey: Survey) -> list[str]:
    return [*CI, *_existing(survey, _OTHER_CI)]


def _excluded(comment: str, patterns: list[str]) -> Group:
    return Group(comment, [f"!{pattern}" for pattern in dict.fromkeys(patterns)])


def _folder_pattern(folder: str) -> str:
    return f"/{escaped(folder)}/"


def _last_name(pattern: str) -> str:
    return os.path.basename(pattern.rstrip("/*"))


def _existing(survey: Survey, paths: list[str]) -> list[str]:
    found = [path for path in paths if (survey.root / path).exists()]
    return [_folder_pattern(path) if (survey.root / path).is_dir() else f"/{path}" for path in found]


def _secrets(survey: Survey) -> list[str]:
    usual = Patterns([compile_rule(pattern) for pattern in SECRETS])
    ignored = [pattern for pattern in survey.ignore_patterns if _NAMES_A_SECRET.search(pattern)]
    encrypted = survey.patterns_with(r"filter=(?:git-crypt.*|crypt|sops)|diff=(?:sops.*|ansible-vault)")
    top_folders = [_folder_pattern(name) for name in ("secrets", ".secrets") if _holds_no_code(survey, name)]
    found = [pattern for pattern in ignored if not usual.includes(pattern.lstrip("/"))]
    return [*SECRETS, *found, *encrypted, *top_folders]


def _holds_no_code(survey: Survey, folder: str) -> bool:
    return folder in survey.folders and not any(path.endswith(_CODE) for path in survey.files_in(folder))


def _vendored(survey: Survey) -> list[str]:
    folders = [folder for folder in survey.folders if _looks_vendored(survey, folder)]
    # The attribute also serves to keep a project's own files out of its language statistics.
    marked = [pattern for pattern in survey.patterns_with("linguist-vendored(?:=true)?") if pattern.strip("*/")]
    patterns = [_folder_pattern(folder) for folder in _topmost([*folders, *survey.subtrees()])]
    at_top = [_folder_pattern(folder) for folder in folders if "/" not in folder]
    return [pattern for pattern in patterns + marked if pattern in at_top or not survey.is_busy(pattern)]


def _looks_vendored(survey: Survey, folder: str) -> bool:
    name = os.path.basename(folder).lower()
    if name in _MAY_BE_VENDORED:
        return any(re.search(r"(?i)/(?:licen[cs]e|copying)[^/]*$", path) for path in survey.files_in(folder))
    return name in _VENDORED


def _archives(survey: Survey) -> list[str]:
    named = [folder for folder in survey.folders if os.path.basename(folder).lower() in _ARCHIVES]
    folders = _topmost([folder for folder in named if "/" not in folder or _holds_no_code(survey, folder)])
    patterns = list(map(_folder_pattern, folders))
    files = [path for path in survey.files if path.endswith(_ARCHIVE_FILES)]
    if len(files) <= _MOST_ARCHIVE_FILES:  # more are a test suite's data
        patterns += [f"/{escaped(path)}" for path in files if not f"/{path}".startswith(tuple(patterns))]
    ignored = [pattern for pattern in survey.ignore_patterns if _last_name(pattern).lower() in _ARCHIVES]
    return [pattern for pattern in patterns if not survey.is_busy(pattern)] + ignored


def _topmost(folders: list[str]) -> list[str]:
    return [folder for folder in sorted(folders) if not any(folder.startswith(f"{other}/") for other in folders)]


def _is_output(pattern: str) -> bool:
    if not pattern.strip("*/."):
        return False  # a repository that lists what it tracks
    client_folders = {folder.partition("/")[0] for client in CLIENTS for folder in client.project_folders}
    if not client_folders.isdisjoint(pattern.split("/")) or _last_name(pattern).lower() in _ARCHIVES:
        return False
    return not (_NAMES_A_SECRET.search(pattern) or _NAMES_A_PERSONAL_FILE.search(pattern))
