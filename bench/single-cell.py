"""Times a centred PCA with scores of cells by genes, stored as compressed rows in three files.

Prints the best seconds of the chosen method, then the standard deviations of the components.
"""

import sys
import time

import numpy as np
import scipy.linalg
import scipy.sparse


def with_scanpy(cells: scipy.sparse.csr_matrix, k: int, solver: str) -> np.ndarray:
    import anndata
    import scanpy

    data = anndata.AnnData(cells)
    scanpy.pp.pca(data, n_comps=k, svd_solver=solver)
    return data.uns["pca"]["variance"]


def with_syrk(cells: scipy.sparse.csr_matrix, k: int) -> np.ndarray:
    rows, columns = cells.shape
    total = np.zeros((columns, columns), np.float32, order="F")
    for first in range(0, rows, 4096):
        block = cells[first : first + 4096].toarray()
        total = scipy.linalg.blas.ssyrk(1.0, block.T, beta=1.0, c=total, overwrite_c=True)
    means = np.asarray(cells.sum(axis=0)).ravel() / np.float32(rows)
    total -= rows * np.outer(means, means)
    values, vectors = scipy.linalg.eigh(total, lower=False, subset_by_index=[columns - k, columns - 1])
    _scores = cells @ vectors - means @ vectors
    return values[::-1] / (rows - 1)


def main(stem: str, genes: int, k: int, method: str) -> None:
    starts, indices = (np.fromfile(f"{stem}.{part}", np.int32) for part in "pi")
    values = np.fromfile(f"{stem}.x").astype(np.float32)
    cells = scipy.sparse.csr_matrix((values, indices, starts), shape=(len(starts) - 1, genes))
    fit = (lambda x: with_syrk(x, k)) if method == "syrk" else (lambda x: with_scanpy(x, k, method))
    fit(cells[:200])
    runs = []
    while len(runs) < 3 and sum(runs) < 5:
        started = time.perf_counter()
        variances = fit(cells)
        runs.append(time.perf_counter() - started)
    print(min(runs), *np.sqrt(variances), sep="\n")


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]), int(sys.argv[3]), sys.argv[4])
