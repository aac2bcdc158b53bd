"""`writeguard launch`: one guarded run of a client."""
