"""The policies of a person and of an organisation, which hold in every project."""

from __future__ import annotations

import os

from guard.common.checkouts import is_there
from guard.common.environment import expand_home, variable
from guard.policy import PolicyError

# No variable moves this folder, since an agent could set it.
ORGANISATION_FOLDER = "/etc/writeguard"
PERSON, ORGANISATION = "your", "the organisation's"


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
