"""What several checks need to know of a Python file."""
