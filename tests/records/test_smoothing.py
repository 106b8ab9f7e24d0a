"""Filters are recognised in any variable, and the memory of a river or a well is not."""

import numpy as np
import pytest
from made_up import gauges, normal
from scipy import ndimage, signal

import ombros
from ombros.records.smoothing import looks_smoothed

MONTHS = 480
FILTERS = {
    **{f"mean of {width}": np.full(width, 1 / width) for width in (2, 3, 4, 6, 12, 18, 24)},
    "1-2-1": np.array([1, 2, 1]) / 4,
    **{f"Gaussian {sd}": ndimage.gaussian_filter1d(np.eye(41)[20], sd) for sd in (1, 2, 4)},
    **{f"Savitzky-Golay {w}": signal.savgol_coeffs(w, 2) for w in (5, 7, 9, 11)},
}


def noise(seed):
    return normal(np.arange(MONTHS)) * np.random.default_rng(seed).gamma(2, 0.5, MONTHS)


def outflow(seed, *months_held):
    """The monthly means of daily showers, routed through some linear stores in turn."""
    days = np.arange(30 * (MONTHS + 120))
    flow = np.random.default_rng(seed).gamma(0.3, 1, len(days)) * normal(days / 30)
    for held in months_held:
        flow = signal.lfilter([1 / (30 * held)], [1, 1 / (30 * held) - 1], flow)
    return flow.reshape(-1, 30).mean(axis=1)[120:].round(3)


@pytest.mark.parametrize("name", FILTERS)
def test_a_filter_is_recognised_in_noise_and_in_a_river(name):
    for series in (noise(0), noise(1), outflow(2, 2)):
        smooth = np.convolve(series, FILTERS[name], "valid").round(2)
        smooth[100:103] = np.nan
        assert looks_smoothed(smooth, is_rain=False)
    assert looks_smoothed(np.convolve(noise(3), FILTERS[name], "valid").round(1))


@pytest.mark.parametrize("stores", [(), (0.3,), (2,), (24,), (1, 1), (3, 3), (0.5, 36)])
@pytest.mark.parametrize("years", [10, 40])
def test_a_slow_river_or_a_well_is_not_smoothed(stores, years):
    series = [outflow(seed, *stores)[: 12 * years] for seed in range(4)]
    assert not any(looks_smoothed(values, is_rain=False) for values in series)


def test_a_formula_a_dry_wadi_and_a_constant_are_not_smoothed():
    leap_days = np.arange(MONTHS) % 48 == 1
    floods = np.where(np.isin(np.arange(MONTHS), [40, 41, 52, 300]), 80.0, 0)
    for values in (normal(np.arange(MONTHS)) + leap_days, floods, np.full(MONTHS, 3.0)):
        assert not looks_smoothed(values, is_rain=False)


@pytest.mark.parametrize("centred", [True, False])
def test_smoothed_runoff_is_named_and_is_never_better(centred):
    table = gauges(2, 30).rename(columns={"rain": "runoff"})
    table["runoff"] = table.groupby("station")["runoff"].transform(
        lambda values: values.rolling(5, 1, center=centred).mean()
    )
    assert ombros.check(table, variable="runoff")["oddities"].str.contains("smoothed").all()
    run = ombros.forecast(table, variable="runoff", method="linear", leads=1, jobs=1)
    assert run.scores.query("method == 'linear'")["crpss"].min() > 0.2
    assert set(run.forecast["withheld"]) == {"smoothed record"}
    assert set(run.forecast["advice"]) == {"use climatology"}
    assert "better" not in {*run.scores["verdict"], *run.network["verdict"]}
    assert "looks smoothed" in repr(run)
