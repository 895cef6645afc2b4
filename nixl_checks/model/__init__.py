"""Findings, edits and errors: the plain records that every layer shares."""
