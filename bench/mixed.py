"""Prints the seconds that prince takes for a FAMD with scores, and then its eigenvalues."""

import sys
import time

import pandas
import prince

data = pandas.read_csv(sys.argv[1])
text = data.select_dtypes(exclude="number").columns
data[text] = data[text].astype("category")
started = time.perf_counter()
fit = prince.FAMD(n_components=int(sys.argv[2]), random_state=1)
fit.fit_transform(data)
print(time.perf_counter() - started, *fit.eigenvalues_, sep="\n")
