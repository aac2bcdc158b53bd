"""Fuzzing the fence: generated commands under generated policies, with no hook."""
