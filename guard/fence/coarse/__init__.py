"""The coarser fence, for where the exact one cannot run. It holds whole folders and existing files."""
