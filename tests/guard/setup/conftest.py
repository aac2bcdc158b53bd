import pytest

from guard.fence import coverage
from guard.setup.doctor import fence


@pytest.fixture
def fence_passes(monkeypatch):
    """Skips the fence's trial, which has its own tests."""
    monkeypatch.setattr(coverage, "exact_obstacle", lambda: "")
    monkeypatch.setattr(coverage, "check_fence_works", lambda: None)
    monkeypatch.setattr(fence, "coverage_of", lambda *_: coverage.Coverage("it passed"))
