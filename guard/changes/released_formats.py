"""Bring the snapshots and conversation records of release 0.2 into today's form."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guard.state.store import Document


def upgrade_snapshot(document: Document) -> None:
    """Release 0.2 did not look at ignored files, so none of them may pass for new."""
    document["output"] = [path.rstrip("/") for path in document.pop("ignored")]
    document["git_files"] = [path for path in document.pop("protected") if path.startswith(".git/")]
    document["stashed"] = document.pop("put_away")
    document["index"] = document["index"] or []
    document["output"].append(".git")
    document["files"] = {path: state for path, state in document["files"].items() if not path.endswith(".sample")}


def upgrade_conversation(document: Document) -> None:
    document["scan_duration"] = document.pop("look_duration")
    del document["room"]
    for terms in document["all_terms"].values():
        layers = [{"labels": labels, "scopes": scopes, "places": rules} for labels, scopes, rules in terms["pins"]]
        terms["pins"] = {"layers": layers, "worktree": "", "paused": False}
    for call in document["calls"]:
        call["was_scanned_before"], call["scanned_after"] = call.pop("was_looked_before"), call.pop("looked_after")
        call["turn"] = document["turn_started"]
        del call["left"]
