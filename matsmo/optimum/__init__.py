"""The solver that reaches the optimum, as a function and as a scikit-learn estimator."""
