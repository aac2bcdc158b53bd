"""The second layer: the kernel refuses the write."""
