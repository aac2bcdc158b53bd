"""Effects and a policy in, a verdict out. The supported interface is the command line, not this package."""

__version__ = "0.1.0"
