"""What code in other languages writes."""
