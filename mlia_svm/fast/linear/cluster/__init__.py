"""A linear classifier on rows that stay on Dask's workers. Only sums over rows travel.

workers.py keeps the shards of shard.py, and solver.py runs cocoa.py and newton.py on them.
In each of those two, and in certificate.py, the functions that take a shard run on a worker.
"""
