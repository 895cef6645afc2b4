"""Runs checks, compares their findings, and works out fixes."""
