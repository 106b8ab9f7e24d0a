"""The first pass: each component's forecast from every origin, for one group."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ombros.backtest.schedule import Plan
from ombros.forecasting.components import Components
from ombros.forecasting.learners import Training
from ombros.forecasting.methods import Component
from ombros.history import History
from ombros.inputs.sources import source_names
from ombros.screening import Screen

# Costly models are refitted every few years, once that adds little to what they have learned from.
COSTLY_YEARS, _SETTLED_YEARS = 6, 12


def as_known(history: History, refit: int, origin: int | None = None) -> History:
    """The History up to an origin, less the typos, lone storms and filling evident at a refit."""
    known = history.until(refit if origin is None else origin)
    learned = max(refit + 1 - history.start, 0)
    screen = Screen.of(known.values, known.variable, known.unshared, learned)
    values, variable = np.where(screen.left_out, np.nan, known.values), known.variable
    if variable.may_reverse:
        variable = replace(variable, has_reversed=bool((values[:, :learned] < 0).any()))
    return replace(known, values=values, variable=variable)


def as_scored(history: History) -> History:
    """The History less its typos and filling. A lone storm may be real, so it stays."""
    screen = Screen.of(history.values, history.variable, history.unshared)
    return replace(history, values=np.where(screen.unreal, np.nan, history.values))


def walk(
    history: History,
    refits: Sequence[int],
    components: Sequence[Component],
    plan: Plan,
    training: Training,
) -> dict[str, np.ndarray]:
    """Fit at each refit, and forecast from the origins that it serves.

    Returns ``forecasts`` and ``lacking`` on (component, station, target, refit, origin served), and
    the (target, source) ``importance`` of the inputs at the last refit.
    """
    shape = (len(components), len(history.stations), len(plan.fitted), len(refits), plan.served)
    forecasts, lacking = np.full(shape, np.nan), np.zeros(shape, np.float32)
    importance = np.full((len(plan.fitted), len(source_names(history))), np.nan)
    for (fitted_at, *_), (numbers, indices) in _fits(history, refits, components, plan).items():
        chosen = [components[number] for number in numbers]
        fit = Components(
            chosen, as_known(history, fitted_at), plan.fitted, training, yearly=plan.yearly
        )
        origins = np.array(refits)[indices, None] + np.arange(plan.served)
        refit, served = np.nonzero(origins <= history.origin)
        latest = as_known(history, fitted_at, origins[refit[-1], served[-1]])
        made = fit.predict(latest, origins[refit, served])
        for position, number in enumerate(numbers):
            cells = (number, ..., np.array(indices)[refit], served)
            forecasts[cells] = np.moveaxis(made.values[position], -1, 0)
            lacking[cells] = np.moveaxis(made.lacking[position], -1, 0)
        is_last = indices[-1] == len(refits) - 1
        if is_last and fit.linear and not chosen[0].only_model and np.isnan(importance).all():
            importance = fit.importance()
    return {"forecasts": forecasts, "lacking": lacking, "importance": importance}


class _Fit(NamedTuple):
    """Components are fitted together if they share all of this."""

    month: int
    eemd: bool
    only_model: str
    all_years: bool
    kept_for_years: bool


def _fits(
    history: History, refits: Sequence[int], components: Sequence[Component], plan: Plan
) -> dict[_Fit, tuple[list[int], list[int]]]:
    """For each month and kind of fit: the positions of its components, and of its refits."""
    first = history.start + int(np.isfinite(history.values).any(axis=0).argmax())
    fits: dict[_Fit, tuple[set[int], set[int]]] = defaultdict(lambda: (set(), set()))
    for index, refit in enumerate(refits):
        anchor = refit - refit // 12 % COSTLY_YEARS * 12
        settled = not plan.yearly and anchor - first >= 12 * _SETTLED_YEARS
        for number, component in enumerate(components):
            kept = settled and component.costly
            month = anchor if kept else refit
            key = _Fit(month, component.eemd, component.only_model, component.all_years, kept)
            fits[key][0].add(number)
            fits[key][1].add(index)
    return {key: (sorted(numbers), sorted(indices)) for key, (numbers, indices) in fits.items()}
