"""The fence on macOS: the policy, compiled to a Seatbelt profile."""
