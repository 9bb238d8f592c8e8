"""The same numbers in the cells where Excel's Analysis ToolPak puts them."""

import math

import numpy as np

from xlregress.model.distributions import t_multiplier
from xlregress.report.parts import ToolPakBlock, Value
from xlregress.report.subject import FullSubject
from xlregress.report.view import FullView


def blocks(subject: FullSubject) -> list[ToolPakBlock]:
    return [ToolPakBlock(_cells(view)) for view in subject.views if subject.study.spec.toolpak]


def _cells(view: FullView) -> list[list[Value]]:
    fit, found, terms = view.fit, view.analysis.statistics, view.analysis.coefficients
    margin = t_multiplier(0.95, fit.covariance.df) * terms.std_error
    numbers = np.column_stack(
        [
            *(terms.estimate, terms.std_error, terms.t, terms.p),
            *(terms.estimate - margin, terms.estimate + margin, terms.lower, terms.upper),
        ]
    )
    level = f"{fit.problem.confidence:.1%}"
    model_square = found.ss_model / (found.df_model or math.nan)
    cells: list[list[Value]] = [
        ["SUMMARY OUTPUT", view.group],
        [],
        ["Regression Statistics"],
        ["Multiple R", math.sqrt(max(found.r_squared, 0))],
        ["R Square", found.r_squared],
        ["Adjusted R Square", found.adj_r_squared],
        ["Standard Error", found.residual_std_error],
        ["Observations", fit.n],
        [],
        ["ANOVA"],
        [None, "df", "SS", "MS", "F", "Significance F"],
        ["Regression", found.df_model, found.ss_model, model_square, found.f, found.f_p],
        ["Residual", found.df_residual, found.ss_residual, found.residual_mean_square],
        ["Total", found.df_model + found.df_residual, found.ss_total],
        [],
        [
            *(None, "Coefficients", "Standard Error", "t Stat", "P-value"),
            *("Lower 95%", "Upper 95%", f"Lower {level}", f"Upper {level}"),
        ],
    ]
    if not fit.problem.intercept:
        cells.append(["Intercept", 0.0])
    cells += [[name, *line] for name, line in zip(fit.design.names, numbers.tolist(), strict=True)]
    return [[None if value != value else value for value in line] for line in cells]
