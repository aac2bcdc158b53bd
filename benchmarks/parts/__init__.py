"""One module for each subject. Its `measure` is given a repository of its own."""
