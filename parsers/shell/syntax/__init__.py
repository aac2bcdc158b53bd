"""Shell text to a syntax tree. Only this package knows bashlex."""
