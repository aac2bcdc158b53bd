"""The abstract interpreter that all languages but awk run on. It knows none of their libraries.

The node classes come from `_ast`, since `ast` adds 2 ms of imports to every call that has inline code.
"""
