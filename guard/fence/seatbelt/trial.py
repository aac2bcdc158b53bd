"""Try the project's own profile on everyday work, since a profile can be refused for its size or close too much."""

from __future__ import annotations

import subprocess

from guard.common import GuardError
from guard.fence.job import Job, Origin
from guard.fence.seatbelt.run import sandboxed
from guard.policy.boundary import Boundary

_IN_SCRATCH_SPACE = {
    "a here-document": "cat <<END\ntext\nEND",
    "mktemp": 'file=$(mktemp) && rm "$file"',
}
# In a throw-away repository inside the project's git folder, so that the project's own history gains nothing.
_COMMIT = """
folder=$(mktemp -d "$1/writeguard-trial.XXXXXX") && cd "$folder" || exit
trap 'rm -rf "$folder"' EXIT
unset GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE
git init -q --template= || exit
git -c user.name=trial -c user.email=trial@example.com -c commit.gpgsign=false -c core.hooksPath=/dev/null \\
    commit -q --allow-empty -m trial
"""


def try_profile(boundary: Boundary) -> None:
    """Raise if a step fails under Seatbelt."""
    git_folder = boundary.checkouts.common_folder
    steps = {"an empty command": ":"}
    steps |= _IN_SCRATCH_SPACE if boundary.policy.has_scratch else {}
    steps |= {"a commit": _COMMIT} if git_folder else {}
    for name, script in steps.items():
        job = Job(["/bin/bash", "-c", script, "trial", git_folder], boundary.policy, boundary.home, Origin(text=":"))
        argv = sandboxed(job, boundary)
        done = subprocess.run(argv, cwd=job.cwd, stdin=subprocess.DEVNULL, capture_output=True, errors="replace")
        if done.returncode:
            cause = done.stderr.strip().partition("\n")[0]
            raise GuardError(f"{name} failed in a trial of this project's Seatbelt profile: {cause}")
