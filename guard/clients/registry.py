"""The registry of coding clients.

Each has a record in `known`, which is loaded on every call, since no agent may touch any client's settings. Its
package, `guard/clients/NAME`, holds an `adapter`, loaded when it is the caller, and an `installer`.
"""

from __future__ import annotations

from guard.clients import CONVERSATION_VARIABLE, FENCE_VARIABLE, FENCED_VARIABLE, Client, known
from guard.common import GuardError
from guard.common.environment import variable
from guard.state import launches

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guard.clients.adapter import Adapter
    from guard.clients.event import Payload
    from guard.clients.installer import Installer

CLIENTS = known.CLIENTS
NAMES = tuple(client.name for client in CLIENTS)
DEFAULT = CLIENTS[0]
BY_PROGRAM = {program: client for client in CLIENTS for program in client.programs}
RUNNERS = frozenset("npx pnpx bunx npm pnpm yarn bun node".split())  # which may start a client's package
# Programs that can type into the terminal that the client reads the user's prompts from.
TYPISTS = frozenset("tmux screen zellij wezterm kitty kitten osascript xdotool ydotool wtype".split())


def adapter_named(name: str) -> Adapter:
    if name not in NAMES:
        raise GuardError(f"there is no client named {name!r}, only {', '.join(NAMES)}")
    adapter: Adapter = __import__(f"guard.clients.{name}.adapter", fromlist=["ADAPTER"]).ADAPTER
    return adapter


def installer_of(adapter: Adapter) -> Installer:
    installer: Installer = __import__(f"guard.clients.{adapter.name}.installer", fromlist=["INSTALLER"]).INSTALLER
    return installer


def adapter_for(payload: Payload, named: str = "") -> Adapter:
    """`named` is the client that the entry names. The payload decides where it names none, or others run it too."""
    expected = adapter_named(named or DEFAULT.name)
    if (named and not expected.IS_BORROWED) or expected.recognises(payload):
        return expected
    return next((adapter for adapter in map(adapter_named, NAMES) if adapter.recognises(payload)), expected)


def client_named(name: str) -> Client:
    return CLIENTS[NAMES.index(name)]


def may_reach_client(program: str) -> bool:
    return program in TYPISTS or program in RUNNERS or program.removesuffix(".exe") in BY_PROGRAM


def guarding_keys(path: str) -> tuple[str, ...] | None:
    """The keys that must not change in a settings file that its client writes itself. None for any other file."""
    for client in CLIENTS:
        for name, keys in client.rewritten.items():
            if f"/{path}".endswith(f"/{name}"):
                return keys
    return None


def session_in_environment() -> str:
    """The conversation that a shell command belongs to, where its client says so."""
    return outer_conversation("")


def outer_conversation(own: str) -> str:
    """Another conversation than this one, whose agent has started this process. Empty if there is no sign of one."""
    names = (*(client.session_variable for client in CLIENTS), CONVERSATION_VARIABLE)
    return next((session for session in map(variable, names) if session not in ("", own)), "")


def launch_folder_in_environment() -> str:
    """The folder that a hook's client was started in, where it says so."""
    return next(filter(None, (variable(client.launch_variable) for client in CLIENTS)), "")


def prefixing_client() -> Client | None:
    """The client that runs each of its shell commands through the fence's launcher, by this process's environment."""
    return next((client for client in CLIENTS if variable(client.prefix_variable).endswith("writeguard-shell")), None)


def has_fence_prefix() -> bool:
    return prefixing_client() is not None


def uses_launcher(adapter: Adapter, root: str) -> bool:
    """Whether this client's shell commands are fenced by the launcher."""
    return adapter.CAN_FENCE and has_fence_prefix() and not is_uninstalled(adapter, root)


def is_uninstalled(adapter: Adapter, root: str) -> bool:
    """A running client keeps the variables that its settings gave it, so only the settings show an `uninstall`."""
    if not variable(FENCE_VARIABLE) or variable(launches.VARIABLE):
        return False
    from guard.clients.entries import fence_launcher

    return not fence_launcher(adapter, root)


def is_fenced(adapter: Adapter, root: str) -> bool:
    """Whether any fence holds this client's shell commands: the launcher's, or one around the whole client."""
    return bool(variable(FENCED_VARIABLE)) or uses_launcher(adapter, root)
