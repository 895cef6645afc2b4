"""One module or package for each check, their table, and the protocol that they follow."""
