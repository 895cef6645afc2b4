"""`python -m nixl_checks`."""

import os
import sys

# `-m` puts the working directory first on the path, where a checked `yaml.py` would be imported.
sys.path[:] = [entry for entry in sys.path if entry not in ("", os.getcwd())]

from nixl_checks.cli import main_and_exit  # noqa: E402

main_and_exit()
