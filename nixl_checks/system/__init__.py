"""What the operating system provides: workers, limits, programs and writing."""
