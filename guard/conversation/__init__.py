"""One conversation: its project, pins and grants, and the router that guesses its scope."""
