"""What `writeguard scope claim` and `writeguard request` are to print.

The hook carries both out, since only it knows the subagent and can open a dialog. The commands themselves run
afterwards, often where the state is read-only and their conversation is not named.
"""

from __future__ import annotations

from collections.abc import Sequence

from guard.state import state_folder, store

CLAIM, REQUEST = "claim", "request"
MOST_KEPT = 50


def _path() -> str:
    return f"{state_folder()}/receipts"


def leave_receipt(conversation: str, kind: str, words: Sequence[str], text: str) -> None:
    with store.Changing(_path()) as document:
        receipt = {"conversation": conversation, "kind": kind, "words": sorted(words), "text": text}
        document["receipts"] = [*document.get("receipts", []), receipt][-MOST_KEPT:]


def find_receipt(conversation: str, kind: str, words: Sequence[str]) -> str:
    """The text of the newest one, or "". An empty `conversation` matches any."""
    for receipt in reversed(_receipts()):
        is_same_call = (receipt["kind"], receipt["words"]) == (kind, sorted(words))
        if is_same_call and conversation in ("", receipt["conversation"]):
            return str(receipt["text"])
    return ""


def drop_receipts(conversation: str) -> None:
    if any(receipt["conversation"] == conversation for receipt in _receipts()):
        with store.Changing(_path()) as document:
            document["receipts"] = [kept for kept in document["receipts"] if kept["conversation"] != conversation]


def _receipts() -> list[store.Document]:
    return list(store.read_or_forget(_path()).get("receipts", []))
