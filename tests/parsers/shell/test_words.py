"""The words that a command is given, compared with those that the real shell gives it."""

from pathlib import Path

import pytest


def commands_in(name):
    lines = (Path(__file__).parent / name).read_text().splitlines()
    return [line.replace("⏎", "\n") for line in lines if line and not line.startswith("# ")]


@pytest.mark.parametrize("command", commands_in("bash-state.txt"))
def test_variables_behave_as_in_bash(probe, command):
    assert probe.predicted("bash", command) == probe.real("bash", command) != []


@pytest.mark.parametrize("command", commands_in("zsh-words.txt"))
def test_words_come_out_as_in_zsh(probe, command):
    assert probe.predicted("zsh", command) == probe.real("zsh", command) != []
