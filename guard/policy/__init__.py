"""The policy: reading it, and what it says about a path.

Here stand its files, and what can be wrong with them: a project's, and the baselines of a person and of an
organisation, which hold in every project.
"""

import os

from guard.common import GuardError
from guard.common.checkouts import is_there
from guard.common.environment import expand_home, variable

POLICY_FILE = ".writeguard.toml"
KEPT_POLICIES = "kept-policies"  # in a project's state folder
# The first line of the policy that stands in for a repository's missing one.
IMPLIED_HEADING = b"# Implied by a baseline, since this repository has no policy of its own.\n"
# No variable moves this folder, since an agent could set it.
ORGANISATION_FOLDER = "/etc/writeguard"
PERSON, ORGANISATION = "your", "the organisation's"


class PolicyError(GuardError):
    def __init__(self, problems: list[str]) -> None:
        super().__init__("\n".join(problems))
        self.problems = problems


class NoPolicy(GuardError):
    def __init__(self, start: str) -> None:
        super().__init__(f"no {POLICY_FILE} in {start} or above it; `writeguard init` makes one")


class Baseline:
    """`owner` is PERSON or ORGANISATION."""

    def __init__(self, owner: str, path: str, source: bytes) -> None:
        self.owner = owner
        self.path = path
        self.source = source


def baseline_folders() -> dict[str, str]:
    settings = variable("XDG_CONFIG_HOME")
    personal = os.path.join(settings if os.path.isabs(settings) else expand_home("~/.config"), "writeguard")
    return {PERSON: personal, ORGANISATION: ORGANISATION_FOLDER}


def read_baselines() -> list[Baseline]:
    """Return those that exist, the person's first. A baseline that cannot be read is an error."""
    paths = {owner: f"{folder}/policy.toml" for owner, folder in baseline_folders().items()}
    return [Baseline(owner, path, read_policy_file(path)) for owner, path in paths.items() if is_there(path)]


def read_policy_file(path: str) -> bytes:
    if not is_there(path):
        raise PolicyError([f"{path} has disappeared"])
    if not os.path.isfile(path):
        raise PolicyError([f"{path} is not a readable file"])
    try:
        with open(path, "rb") as file:
            return file.read()
    except OSError as error:
        raise PolicyError([f"{path} cannot be read: {error.strerror}"]) from error
