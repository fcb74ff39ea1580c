"""Times StandardScaler and PCA on a column-major file of doubles, with the fastest exact solver.

Prints the median seconds, then the standard deviations of the components.
"""

import statistics
import sys
import time

import numpy as np
from sklearn.decomposition import PCA
from sklearn.preprocessing import StandardScaler


def timed_fit(data: np.ndarray, solver: str) -> tuple[float, np.ndarray]:
    started = time.perf_counter()
    model = PCA(svd_solver=solver, copy=False)
    model.fit_transform(StandardScaler().fit_transform(data))
    return time.perf_counter() - started, model.singular_values_ / np.sqrt(len(data))


def main(path: str, rows: int, columns: int) -> None:
    by_column = np.fromfile(path).reshape((rows, columns), order="F")
    # The covariance of wide data would not fit in memory.
    solvers = ["covariance_eigh"] * (rows >= columns) + ["full"] * (rows < 10 * columns)
    choices = [(data, solver) for data in (by_column, np.ascontiguousarray(by_column)) for solver in solvers]
    best = min(choices, key=lambda choice: min(timed_fit(*choice)[0] for _ in range(2)))
    runs = [timed_fit(*best) for _ in range(3)]
    print(statistics.median(seconds for seconds, _ in runs), *runs[0][1], sep="\n")


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]), int(sys.argv[3]))
