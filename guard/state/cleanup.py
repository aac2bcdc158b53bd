"""Forget conversations that are long over."""

import os
import shutil
import time

from guard.state.places import state_folder

KEPT_DAYS = 30


def forget_old_conversations() -> None:
    folder, oldest = f"{state_folder()}/conversations", time.time() - KEPT_DAYS * 86400
    for entry in os.scandir(folder) if os.path.isdir(folder) else ():
        if entry.stat().st_mtime < oldest:
            shutil.rmtree(entry.path, ignore_errors=True)
