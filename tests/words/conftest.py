import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

import xlregress
from tests.words.reading import Outputs


@pytest.fixture
def rng():
    return np.random.default_rng(7)


@pytest.fixture(scope="session")
def houses():
    """Price rises with Area and falls with Age. The index is the row number in a sheet."""
    rng, n = np.random.default_rng(1), 60
    data = pd.DataFrame(
        {
            "Area": rng.uniform(400, 3000, n).round(),
            "Age": rng.uniform(1, 60, n).round(),
            "Zone": rng.choice(["East", "North", "West"], n),
        },
        index=range(2, n + 2),
    )
    zone = data.Zone.map({"East": 0, "North": 60, "West": -170})
    price = 700 + 0.3 * data.Area - 4 * data.Age + zone + rng.normal(0, 60, n)
    return data.assign(Price=price.round(1))


@pytest.fixture(scope="session")
def reference(houses):
    return smf.ols("Price ~ Area + Age + Zone", houses).fit()


@pytest.fixture(scope="session")
def outputs(houses, tmp_path_factory):
    result = xlregress.fit(houses, "Price", ["Area", "Age", "Zone"])
    return Outputs(result, tmp_path_factory.mktemp("houses"))


@pytest.fixture(params=["terminal", "sheet", "page", "plain email", "HTML email"])
def outlet(request):
    return request.param
