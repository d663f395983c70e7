"""Kernel values: the coordinates that they are computed in, their pieces and their cache."""
