"""Package managers and toolchains."""
