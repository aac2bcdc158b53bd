"""A package for each coding client, and beside them the modules that all share.

A `Client` has one client's names, places and variables. Every client's count on each call, whichever one is calling.
"""

from __future__ import annotations

import os

from guard.common.environment import expand_home, variable

# Marks the commands of an agent whose client has no mark of its own for them.
CONVERSATION_VARIABLE = "WRITEGUARD_CONVERSATION"
FENCE_VARIABLE = "WRITEGUARD_FENCE"  # set beside a shell prefix, to say how far that installation reaches
FENCED_VARIABLE = "WRITEGUARD_FENCED"  # set for all that runs inside a fence
LENT_HOME = "tmp/writeguard-launch-"  # inside a client's folder: a stand-in for it, made of links, during one run
_MOVED_BY = {".cache": "XDG_CACHE_HOME", ".local/share": "XDG_DATA_HOME", ".local/state": "XDG_STATE_HOME"}


class Client:
    """Paths are from a project's root (`project_…`), or from the client's own folder in the home (`user_…`)."""

    def __init__(
        self,
        name: str,
        title: str,
        *,
        programs: tuple[str, ...],
        home: str,
        home_variable: str = "",
        home_parent_variable: str = "",
        project_folders: tuple[str, ...] = (),
        project_settings: tuple[str, ...] = (),
        editor_settings: tuple[str, ...] = (),
        user_settings: tuple[str, ...] = (),
        managed_settings: tuple[str, ...] = (),
        project_notes: tuple[str, ...] = (),
        user_notes: tuple[str, ...] = (),
        project_worktrees: str = "",
        temporary_variable: str = "",
        session_variable: str = "",
        launch_variable: str = "",
        prefix_variable: str = "",
        shell_mark: str = "",
        other_state: tuple[str, ...] = (),
        own_files: tuple[str, ...] = (),
        plugin_variable: str = "",
        rewritten: dict[str, tuple[str, ...]] | None = None,
        unhooking_words: tuple[str, ...] = (),
        unhooking_variables: tuple[str, ...] = (),
        resuming_words: tuple[str, ...] = (),
    ) -> None:
        self.name = name
        self.title = title
        self.programs = programs  # the client's commands and packages
        self._home = home
        self.home_variable = home_variable  # names another folder in place of its own
        self.home_parent_variable = home_parent_variable  # names the folder that its own lies in
        self.project_folders = project_folders  # the folders that hold its settings
        # The files and folders that could switch the hook off.
        self.project_settings = project_settings
        self.editor_settings = editor_settings  # closed only to its own agent; to others they are ordinary files
        self.user_settings = user_settings
        self.managed_settings = managed_settings
        # Where its agent keeps plans and memory. A `*` stands for one folder.
        self.project_notes = project_notes
        self.user_notes = user_notes
        self.project_worktrees = project_worktrees  # where the client makes worktrees of its own
        self.temporary_variable = temporary_variable  # names its folder for temporary files
        self.session_variable = session_variable  # tells a shell command its conversation
        self.launch_variable = launch_variable  # tells a hook the folder that the client was started in
        self.prefix_variable = prefix_variable  # names a program that it runs each shell command through
        self.shell_mark = shell_mark  # a variable that its agent's commands get, and its own hooks do not
        self._other_state = other_state  # the folders besides its own that it writes to, from the home folder
        self._own_files = own_files  # endings of paths that its program must write; `~` is its own folder
        self.plugin_variable = plugin_variable  # tells a hook the folder of the plugin that it came with
        # The project settings that the client writes itself, each with the keys there that bear on the guard.
        self.rewritten = rewritten or {}
        # Arguments that start the client with the hook off, or leave it off. Each word is a regular expression.
        self.unhooking_words = unhooking_words
        self.unhooking_variables = unhooking_variables
        self.resuming_words = resuming_words  # options that send a prompt to a conversation that exists

    def home(self) -> str:
        if moved := variable(self.home_variable):
            return moved
        if parent := variable(self.home_parent_variable):
            home = f"{parent}/{self._home.rpartition('/')[2]}"
            return home.partition(f"/{LENT_HOME}")[0]
        return expand_home(f"~/{self._home}")

    def keeps_file(self, executable: str, path: str) -> bool:
        """Whether the client's own program is writing one of its own files. The hook stops its agent's edits there."""
        places = tuple(ending.replace("~", os.path.realpath(self.home())) for ending in self._own_files)
        return executable.removesuffix(".exe") == self.name and path.endswith(places)

    def state_folders(self) -> list[str]:
        """All that the client itself writes to, outside the project."""
        folders = [self.home()]
        for name in self._other_state:
            base, _, last = name.rpartition("/")
            moved_base = variable(_MOVED_BY.get(base, ""))
            folders.append(os.path.join(moved_base or expand_home(f"~/{base}"), last))
        return folders
