"""One adapter for each coding client: its payloads, its replies and its settings."""
