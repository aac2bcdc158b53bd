"""The GitHub Action's script: run `writeguard diff` on the pull request that started the job."""

import json
import os
import subprocess
import sys
from pathlib import Path


def git(*arguments: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(["git", *arguments], capture_output=True, text=True)


def fetch_history(base: str, head: str) -> None:
    """By default actions/checkout fetches one commit, and the pull request's start cannot be found from that."""
    is_shallow = git("rev-parse", "--is-shallow-repository").stdout.strip() == "true"
    if is_shallow or git("merge-base", base, head).returncode:
        fetch = git("fetch", "--quiet", "--no-tags", *(["--unshallow"] if is_shallow else []), "origin", base, head)
        if fetch.returncode:
            cause = " ".join(fetch.stderr.split())
            sys.exit(f"::error::writeguard needs the history: run actions/checkout first, with fetch-depth: 0. {cause}")


def main() -> int:
    request = json.loads(Path(os.environ["GITHUB_EVENT_PATH"]).read_bytes()).get("pull_request")
    if not request:
        sys.exit("::error::writeguard checks pull requests: run this job on the pull_request event.")
    base, head = request["base"]["sha"], request["head"]["sha"]
    fetch_history(base, head)
    label = os.environ.get("INPUT_LABEL", "").strip()
    is_accepted = any(given["name"].casefold() == label.casefold() for given in request.get("labels", []))
    scopes = filter(None, map(str.strip, os.environ.get("INPUT_SCOPE", "").splitlines()))
    options = [f"--scope={scope}" for scope in scopes] + (["--warn-only"] if is_accepted else [])
    writeguard = Path(sys.executable).with_name("writeguard")
    status = subprocess.call([writeguard, "diff", "--format=github", *options, f"{base}..{head}"])
    if status == 1 and label:
        print(f"If a person meant these changes, add the label {label!r} to the pull request.")
    return status


if __name__ == "__main__":
    sys.exit(main())
