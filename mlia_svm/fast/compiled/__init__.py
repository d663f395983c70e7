"""Numba: how loops are compiled and cached, and the loops that several solvers share."""
