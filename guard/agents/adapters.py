"""Find a client's adapter, loading no more of them than it takes."""

from __future__ import annotations

from guard.agents.adapter import Adapter
from guard.clients import DEFAULT, NAMES
from guard.errors import GuardError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guard.agents.event import Payload


def adapter_named(name: str) -> Adapter:
    if name not in NAMES:
        raise GuardError(f"there is no client named {name!r}, only {', '.join(NAMES)}")
    adapter: Adapter = __import__(f"guard.agents.{name}", fromlist=["ADAPTER"]).ADAPTER
    return adapter


def adapter_for(payload: Payload, named: str = "") -> Adapter:
    """`named` is the client that the entry names. The payload decides where it names none, or others run it too."""
    expected = adapter_named(named or DEFAULT.name)
    if (named and not expected.IS_BORROWED) or expected.recognises(payload):
        return expected
    return next((adapter for adapter in map(adapter_named, NAMES) if adapter.recognises(payload)), expected)
