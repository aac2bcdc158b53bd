"""The built-in lists of closed, frozen and generated paths, which `presets.toml` holds."""

from __future__ import annotations

import tomllib
from pathlib import Path

_PRESETS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
NAMES = tuple(_PRESETS)


def patterns(name: str, key: str) -> list[str]:
    """`key` is closed, frozen, formatted or generated."""
    preset = _PRESETS[name]
    listed: list[str] = preset.get(key, "").split()
    if key == "formatted" and preset.get("is_formatted"):
        return [*patterns(name, "closed"), *listed]
    return listed
