"""What is installed together, and in which environments."""
