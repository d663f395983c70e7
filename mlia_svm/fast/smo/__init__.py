"""Decomposition: SMO on one working set at a time (chapter 10)."""
