"""`File::Find`."""

from __future__ import annotations

import posixpath

from parsers.inline.common.walking import PathWalk
from parsers.inline.engine.library import Library
from parsers.inline.engine.values import Stepwise, Unknown, Value, is_known_text
from parsers.inline.perl.data import TOPIC, Invocation, as_list
from parsers.text import holes

_NAME = "$File::Find::name"
_FOLDER = "$File::Find::dir"
_PRUNE = "$File::Find::prune"


def find(library: Library, given: Invocation) -> None:
    topic = library.global_name(TOPIC)
    search = _Search(library, given)
    library.interpreter.for_each(Stepwise(search.paths), search.visit)
    library.interpreter.globals.names |= dict.fromkeys((_NAME, _FOLDER), Unknown("a folder of File::Find"))
    library.interpreter.globals.names[TOPIC] = topic


class _Search(PathWalk):
    def __init__(self, library: Library, given: Invocation) -> None:
        self._library = library
        self._options = given.get(0) if isinstance(given.get(0), dict) else {"wanted": given.get(0)}
        tops = [top.rstrip("/") or top for top in given.texts(1)]
        is_depth_first = given.name == "finddepth" or self._may_be_on("bydepth")
        super().__init__(library, tops, is_depth_first, follows=self._may_be_on("follow", "follow_fast"))

    def _may_be_on(self, *names: str) -> bool:
        return any(self._library.truth(self._options.get(name)) is not False for name in names)

    def visit(self, item: Value) -> None:
        path = self._library.text_of(item)
        if path in self._tops and self._files.is_folder(path):
            folder, name = path, "."
        else:
            folder, name = posixpath.split(path)
        if self._may_be_on("no_chdir"):
            name = path
        elif not holes.is_definite(path):
            name = self._files.resolve(path, follow=False)
        self._library.interpreter.globals.names |= {TOPIC: name, _NAME: path, _PRUNE: 0}
        self._call("wanted", folder or ".", [], is_sure_of_folder=holes.is_definite(path))
        if self._library.truth(self._library.global_name(_PRUNE)):
            self.prune()

    def names_to_visit(self, folder: str, names: list[str]) -> list[str]:
        if self._options.get("preprocess") is None:
            return names
        chosen = as_list(self._library, self._call("preprocess", folder, [".", "..", *names]))
        if self._follows or not all(map(is_known_text, chosen)):  # where links are followed, it is not asked
            return names
        return [name for name in names if name in chosen]

    def leave(self, folder: str) -> None:
        if self._options.get("postprocess") is not None:
            self._call("postprocess", folder, [])

    def _call(self, option: str, folder: str, arguments: list[Value], is_sure_of_folder: bool = True) -> Value:
        """Each function runs inside the folder, unless `no_chdir` is on."""
        library = self._library
        library.interpreter.globals.names[_FOLDER] = folder
        if not self._may_be_on("no_chdir"):
            library.files = self._files.inside(folder if is_sure_of_folder else library.text_of(Unknown(_FOLDER)))
        try:
            return library.interpreter.call(self._options.get(option), [arguments])
        finally:
            library.files = self._files
