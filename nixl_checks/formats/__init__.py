"""Readers of file formats. They know nothing of checks."""
