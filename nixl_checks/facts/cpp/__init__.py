"""What the checks share about C, C++ and CUDA. It is lexed: a parser rejects too much real code."""

from nixl_checks.facts.cpp.lexing import code_only

__all__ = ["code_only"]
