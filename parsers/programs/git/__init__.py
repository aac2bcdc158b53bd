"""Git, on a model of its three trees: the commit, the index and the work tree."""
