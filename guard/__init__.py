"""Effects and a policy in, a verdict out. For use from Python, import `writeguard` instead."""

__version__ = "0.3.0"
