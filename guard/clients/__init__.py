"""A package for each coding client, and beside them the modules that all share."""
