"""The files of a working tree, the index or a commit behind one interface, and their history."""
