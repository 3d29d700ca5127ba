"""Scores a reader on the corpus. It needs only Python's standard library."""
