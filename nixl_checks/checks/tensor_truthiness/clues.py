"""What one mention of a variable says about its type."""

import ast
from enum import Enum, auto
from typing import NamedTuple


class Kind(Enum):
    TESTED = auto()
    REBOUND = auto()  # from here on it is another value
    USED_AS_ARRAY = auto()
    GIVEN_ARRAY = auto()
    DECLARED_ARRAY = auto()
    GIVEN_NONE = auto()
    MAY_BE_NONE = auto()
    OTHER_TYPE = auto()
    USED_AS_NUMBER = auto()
    ONE_ELEMENT = auto()  # by what it is given, or by a guard of its size


class Clue(NamedTuple):
    kind: Kind
    node: ast.expr | ast.arg | ast.stmt
    # For evidence of an array, what its line does: "calls `.view()` on it".
    says: str = ""
