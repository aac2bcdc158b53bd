"""The abstract interpreter that all languages but awk run on. It knows none of their libraries."""
