"""The read-only view that checks are given, and the facts that several of them share."""
