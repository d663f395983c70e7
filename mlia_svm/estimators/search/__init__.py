"""A grid search whose fits share their work.

`plan` sorts the candidates into paths, and `tasks` cuts those into jobs. `stacked` trains a path
on one kernel matrix, and `one_by_one` by calls of `fit`.
What neither can do is left to scikit-learn.
"""
