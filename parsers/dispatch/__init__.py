"""Which code reads which program."""
