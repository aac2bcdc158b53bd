"""What a client hands to the fence's launcher, in terms common to all clients."""


class Script:
    def __init__(self, argv: list[str], command: str, own_files: list[str]) -> None:
        self.argv = argv  # runs the script, as the client would have without the launcher
        self.command = command  # the agent's own words in it
        self.own_files = own_files  # files that the script writes for the client; a hook or an MCP server has none
