"""Task runners. Their recipes are read like scripts on the disk; the tool itself is never asked."""
