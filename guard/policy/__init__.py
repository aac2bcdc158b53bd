"""The policy file: reading it, and what it says about a path. Its name, and what can be wrong with it, stand here."""

from guard.common import GuardError

POLICY_FILE = ".writeguard.toml"
KEPT_POLICIES = "kept-policies"  # in a project's state folder
# The first line of the policy that stands in for a repository's missing one.
IMPLIED_HEADING = b"# Implied by a baseline, since this repository has no policy of its own.\n"


class PolicyError(GuardError):
    def __init__(self, problems: list[str]) -> None:
        super().__init__("\n".join(problems))
        self.problems = problems


class NoPolicy(GuardError):
    def __init__(self, start: str) -> None:
        super().__init__(f"no {POLICY_FILE} in {start} or above it; `writeguard init` makes one")
