"""Where each component's version is written."""
