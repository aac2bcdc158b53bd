import os

import pytest

# Set by .ci/run, which installs all that the tests can use.
MUST_HAVE_ALL = "TESTS_NEED_EVERYTHING" in os.environ


def need(found, what):
    if not found:
        (pytest.fail if MUST_HAVE_ALL else pytest.skip)(f"needs {what}")
    return found
