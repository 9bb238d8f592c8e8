import numpy as np
import pytest

from xlregress.arrays import count_distinct


@pytest.mark.parametrize(
    "values", [[], [3], [2, 1, 2], [0.0, -0.0], [np.nan], [np.nan, 1, np.nan, np.inf, np.inf]]
)
def test_distinct_values_are_counted_as_numpy_counts_them(values):
    assert count_distinct(np.array(values)) == len(np.unique(values))
