"""The policy's file name, and what can be wrong with a policy."""

from guard.common.errors import GuardError

POLICY_FILE = ".writeguard.toml"


class PolicyError(GuardError):
    def __init__(self, problems: list[str]) -> None:
        super().__init__("\n".join(problems))
        self.problems = problems


class NoPolicy(GuardError):
    def __init__(self, start: str) -> None:
        super().__init__(f"no {POLICY_FILE} in {start} or above it; `writeguard init` makes one")
