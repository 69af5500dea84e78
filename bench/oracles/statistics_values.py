"""Prints fixed data with scipy's intervals, and statsmodels' clustered regression and Wilson intervals.

    python bench/oracles/statistics_values.py > test/fixtures/statistics.json
"""

import json

import numpy as np
import statsmodels.api as sm
from scipy import stats
from statsmodels.stats.proportion import proportion_confint

random = np.random.default_rng(7)
cluster = np.repeat(np.arange(40), random.integers(1, 9, 40))
x = np.round(np.column_stack([random.normal(size=len(cluster)), random.normal(size=40)[cluster]]), 4)
y = np.round(0.5 + x @ [1.2, -0.4] + 2 * random.normal(size=40)[cluster] + random.exponential(size=len(cluster)), 4)
members = [np.flatnonzero(cluster == each) for each in range(40)]


def interval(statistic):
    def of_clusters(chosen):
        return statistic(np.concatenate([members[each] for each in chosen]))

    result = stats.bootstrap((np.arange(40),), of_clusters, vectorized=False, n_resamples=100_000, method="percentile", rng=1)
    low, high = result.confidence_interval
    return {"mean": of_clusters(range(40)), "low": low, "high": high}


def wilson(hits, trials):
    """At the level whose normal quantile is the 98th percentile of t."""
    alpha = 2 * stats.norm.sf(stats.t.ppf(0.98, trials - 1))
    low, high = proportion_confint(hits, trials, alpha, method="wilson")
    return {"hits": hits, "trials": trials, "low": low, "high": high}


fit = sm.OLS(y, sm.add_constant(x)).fit(cov_type="cluster", cov_kwds={"groups": cluster})
print(
    json.dumps(
        {
            "cluster": cluster.tolist(),
            "x": x.tolist(),
            "y": y.tolist(),
            "mean": interval(lambda rows: y[rows].mean()),
            "slope": interval(lambda rows: np.polyfit(x[rows, 0], y[rows], 1)[0]),
            "tQuantiles": stats.t.ppf(0.98, np.arange(1, 40)).tolist(),
            "wilson": [wilson(0, 3), wilson(5, 5), wilson(0, 30), wilson(60, 60)],
            "coefficients": fit.params.tolist(),
            "standardErrors": fit.bse.tolist(),
        }
    )
)
