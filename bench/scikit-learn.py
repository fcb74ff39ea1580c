"""Times scikit-learn's PCA on a column-major file of doubles, in its better memory order.

Prints the median seconds, then the standard deviations of the components.
"""

import statistics
import sys
import time

import numpy as np
from sklearn.decomposition import PCA


def timed_fit(data: np.ndarray) -> tuple[float, np.ndarray]:
    # The covariance of wide data would not fit in memory.
    model = PCA(svd_solver="covariance_eigh" if data.shape[0] >= data.shape[1] else "full")
    started = time.perf_counter()
    _scores = model.fit_transform(data)  # Held, so that freeing them is not timed.
    return time.perf_counter() - started, model.singular_values_ / np.sqrt(len(data) - 1)


def median_fit(data: np.ndarray) -> tuple[float, np.ndarray]:
    first, sdev = timed_fit(data)
    later = [timed_fit(data)[0] for _ in range(2 if first > 0.5 else 6)]
    return statistics.median([first, *later]), sdev


def main(rows: int, columns: int, path: str) -> None:
    by_column = np.fromfile(path).reshape((rows, columns), order="F")
    fits = [median_fit(data) for data in (by_column, np.ascontiguousarray(by_column))]
    seconds, sdev = min(fits, key=lambda fit: fit[0])
    print(seconds, *sdev, sep="\n")


if __name__ == "__main__":
    main(int(sys.argv[1]), int(sys.argv[2]), sys.argv[3])
