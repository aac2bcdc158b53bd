"""The abstract interpreter that the languages share."""
