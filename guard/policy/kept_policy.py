"""The policy that stays in force when an agent's branch move replaces or removes its file.

Before a call that may move a branch, the hook sets a *watch*: it stores the policy in force. If the file then differs
and git wrote it, the stored text is *kept*, for all layers and all later conversations. It ends when the file is that
text again, when the user edits the file, or by `writeguard adopt`. One document holds this for a whole repository:

    watches   by root: source, since, log_size (of HEAD's reflog), verbs (git's, in the last call), conversations
    kept      by root: source (None for a folder that had no policy), left (the text that git left), is_told
"""

from __future__ import annotations

import os
import time
from collections.abc import Collection

from guard.common.checkouts import Checkouts, is_there, text_of
from guard.policy import IMPLIED_HEADING, KEPT_POLICIES, POLICY_FILE
from guard.state import project_folder, store

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guard.state.store import Document

_CLOCK_SLACK = 2_000_000_000  # nanoseconds by which a file's time may lag behind the clock


class Kept:
    """`source` is None if the move brought a policy into a folder that had none."""

    def __init__(self, source: str | None) -> None:
        self.source = None if source is None else os.fsencode(source)


class Keeper:
    def __init__(self, checkouts: Checkouts) -> None:
        self._checkouts = checkouts
        self._path = f"{project_folder(checkouts.main_top)}/{KEPT_POLICIES}" if checkouts.top else ""
        self._load()

    def _load(self) -> None:
        # Damage is an error: to forget a kept policy would put the branch's in force.
        document = store.read(self._path) if self._path else {}
        self._watches: dict[str, Document] = document.get("watches", {})
        self._kept: dict[str, Document] = document.get("kept", {})

    def _store(self, table: str, root: str, entry: Document | None) -> None:
        with store.Changing(self._path, durable=True) as document:
            entries = document.setdefault(table, {})
            if entry is None:
                entries.pop(root, None)
            else:
                entries[root] = entry
        self._load()

    def kept_in(self, folder: str) -> Kept | None:
        """None if the folder's own file, or its lack of one, is what counts."""
        if not self._watches and not self._kept:
            return None
        path, entry = os.path.join(folder, POLICY_FILE), self._kept.get(folder)
        on_disk = text_of(path) if os.path.isfile(path) else None
        if entry and entry["left"] == on_disk:
            return Kept(entry["source"])
        earlier = entry or self._watches.get(folder)
        if earlier is None:
            return self._kept_elsewhere(folder, on_disk)
        if on_disk != earlier["source"] and self._was_moved(folder):
            return self._keep(folder, earlier["source"], on_disk)
        self._follow_disk(folder, on_disk)
        return None

    def _kept_elsewhere(self, folder: str, on_disk: str | None) -> Kept | None:
        """For a policy file in a worktree or a subfolder, where a later conversation could be started."""
        if on_disk is None or not self._watches:
            return None
        root, watch = self._nearest_watch(folder)
        written = os.lstat(os.path.join(folder, POLICY_FILE)).st_mtime_ns
        if written < watch["since"] - _CLOCK_SLACK:
            return None
        from guard.policy.authorship import source_before

        earlier = source_before(folder, root, watch)
        if earlier != on_disk and self._was_moved(folder):
            return self._keep(folder, earlier, on_disk)
        return None

    def _nearest_watch(self, folder: str) -> tuple[str, Document]:
        if folder in self._watches:
            return folder, self._watches[folder]
        return max(self._watches.items(), key=lambda item: item[1]["since"])

    def _was_moved(self, folder: str) -> bool:
        if not self._watches:
            return False
        from guard.policy.authorship import is_work_of_a_move

        return is_work_of_a_move(folder, *self._nearest_watch(folder))

    def _keep(self, folder: str, source: str | None, on_disk: str | None) -> Kept:
        is_told = self._kept.get(folder, {}).get("is_told", False)
        entry = {"source": source, "left": on_disk, "is_told": is_told}
        try:
            self._store("kept", folder, entry)
        except OSError:
            pass  # the watch stays, so the next reader comes to the same answer
        return Kept(source)

    def _follow_disk(self, folder: str, on_disk: str | None) -> None:
        """The file is the user's. A move that is still to come keeps this text, and no older one."""
        watch = self._watches.get(folder)
        try:
            if folder in self._kept:
                self._store("kept", folder, None)
            if watch and on_disk not in (None, watch["source"]):
                self._store("watches", folder, watch | {"source": on_disk})
        except OSError:
            pass  # the next reader comes to the same answer

    def watch(self, root: str, source: bytes, conversation: str, verbs: Collection[str]) -> None:
        """Before a call that may move a branch. `verbs` are the git commands that it is known to run."""
        if not self._path:
            return
        earlier = self._watches.get(root, {})
        entry = {
            "source": None if source.startswith(IMPLIED_HEADING) else os.fsdecode(source),
            "since": earlier.get("since", time.time_ns()),
            "log_size": reflog_size(self._checkouts),
            "verbs": sorted(verbs),
            "conversations": sorted({*earlier.get("conversations", []), conversation}),
        }
        if entry != earlier:
            self._store("watches", root, entry)

    def stop_watching(self, root: str, conversation: str) -> None:
        """Once the conversation runs nothing any more, so that the user's own moves take effect again."""
        watch = self._watches.get(root)
        if not watch or conversation not in watch["conversations"]:
            return
        from guard.policy.authorship import policy_folders

        for folder in policy_folders(self._checkouts):
            self.kept_in(folder)
        with store.Changing(self._path, durable=True) as document:
            watches = document.get("watches", {})
            others = [name for name in watches.get(root, watch)["conversations"] if name != conversation]
            if others and root in watches:
                watches[root]["conversations"] = others
            else:
                watches.pop(root, None)

    def take_notice(self, root: str) -> str:
        """What to tell the user about a kept policy, the first time that it is asked."""
        entry = self._kept.get(root)
        if not entry or entry["is_told"]:
            return ""
        try:
            self._store("kept", root, entry | {"is_told": True})
        except OSError:
            pass  # it is said again
        change = "removed" if entry["left"] is None else "changed"
        return (
            f"writeguard: a branch move {change} {POLICY_FILE}. The policy from before the move stays in force, "
            "until the user edits the file or runs `writeguard adopt`."
        )

    def adopt(self) -> list[str]:
        """Let the files in this checkout count again. Returns the folders where a policy was kept."""
        if not self._path:
            return []
        top = self._checkouts.top
        adopted = [folder for folder in self._kept if Checkouts(folder).top == top]
        with store.Changing(self._path, durable=True) as document:
            for folder in adopted:
                document["kept"].pop(folder, None)
            # A watch would only keep the old text anew. The next call that may move a branch sets it again.
            document["watches"] = {}
        return adopted


def reflog_size(checkouts: Checkouts) -> int:
    path = f"{checkouts.git_folder}/logs/HEAD"
    return os.path.getsize(path) if is_there(path) else 0
