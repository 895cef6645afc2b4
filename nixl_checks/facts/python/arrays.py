"""Whether a Python file works with arrays, told from its text."""

import re

_LIBRARIES = ("torch", "numpy", "cupy", "jax")
_IMPORT = rf"(?m)^[ \t]*(?:from|import)[^#\n]*\b(?:{'|'.join(_LIBRARIES)})\b"


def imports_array_library(text: str) -> bool:
    return any(name in text for name in _LIBRARIES) and bool(re.search(_IMPORT, text))
