"""Reading the tool calls in the transcripts that clients keep."""
