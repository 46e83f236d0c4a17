import numpy as np
from scipy.linalg import cho_factor, cho_solve


class Solver:
    def __init__(self):
        self._factors = {}

    def solve(self, cov: np.ndarray, rhs: np.ndarray):  # expect: KEY206|KEY202 cov
        layout = (cov.shape, cov.dtype.str)
        factor = self._factors.get(layout)
        if factor is None:
            factor = cho_factor(cov)
            self._factors[layout] = factor
        return cho_solve(factor, rhs)
