"""The clients whose transcripts can be read."""

from guard.agents.transcripts.claude import ClaudeReader
from guard.agents.transcripts.codex import CodexReader

READERS = (ClaudeReader, CodexReader)
