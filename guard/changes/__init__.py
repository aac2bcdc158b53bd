"""The journal of what agents changed, and its views: `undo`, `restore`, and the reports of the diff check."""
