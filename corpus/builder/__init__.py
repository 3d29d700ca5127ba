"""Turns a recipe into a capture's bytes and the result that reading them must give.

It shares nothing with the reader in src/, and never parses what it has built.
"""
