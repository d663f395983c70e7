"""`mlia-svm figures`: the book's figures as vector files, drawn by the chapters' own code."""

from mlia_svm.cli.figures.export import export_figures

__all__ = ["export_figures"]
