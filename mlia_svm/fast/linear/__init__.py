"""Linear machines, which keep w and need no kernel values.

For a reader of LIBLINEAR's linear.cpp:

    train_one                                  solver.py: solve_linear, with methods.py
    solve_l2r_l1l2_svc, solve_l2r_l1l2_svr     coordinate_descent.py
    l2r_l2_svc_fun, l2r_l2_svr_fun, NEWTON     newton.py, with direction.py and shrinking.py
    solve_l1r_l2_svc                           l1.py, with lasso.py

Pegasos is in pegasos.py, with batch.py before it and stopping.py round it.
"""
