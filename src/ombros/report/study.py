"""The reports of the two studies."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd

from ombros import plots
from ombros.formatting import number
from ombros.records.dataset import listed
from ombros.report import tuning
from ombros.report.figures import MAP_SIZE, Chart, file_stem
from ombros.report.page import Opening, Page, Section, Table, Verdict, shown
from ombros.results import Results

_PAPERS = {
    "malaysia": ("Sammen et al. (2023)", "mlp-hgso", 0.90),
    "iran": ("Banadkooki et al. (2019)", "mlp-fra", 0.92),
}
_BASELINES = ("climatology", "linear", "linear+eemd", "mlp-random")
_STATION_TABLES = {
    "lag_correlations": "Correlation of each lag with rainfall, in training",
    "gamma": "Gamma test: a lower V ratio means more that could be explained",
    "pca": "Eigenvalues and KMO",
    "loadings": "Loadings, before and after varimax",
    "input_ranges": "Ranges of the inputs",
    "svr": "SVR settings found, in scaled units",
    "uncertainty": "Monte Carlo bands: only “residual” is a prediction interval",
    "markov": "Markov chains of wet and dry months, with counts",
    "equations": "M5 rules and MARS terms, for inputs and rain scaled to ±1",
}


def _main_scenario(scores: pd.DataFrame) -> str:
    scenarios = set(scores["scenario"])
    return next(name for name in ("components", "both", "rainfall") if name in scenarios)


def _means(run: Results) -> pd.DataFrame:
    """Test scores by scenario and method, the mean over stations, with the training NSE."""
    scores = run.table("scores").query("~scenario.str.startswith('lags')", engine="python")
    grouped = {
        period: rows.groupby(["scenario", "method"], sort=False)
        for period, rows in scores.groupby("period")
    }
    means = grouped["test"][["nse", "nse_sd", "msss", "mae", "rmse", "pbias", "rsr", "r2"]].mean()
    return means.assign(training_nse=grouped["train"]["nse"].mean()).reset_index()


def summary_table(run: Results) -> pd.DataFrame:
    return shown(_means(run).rename(columns={"nse": "test_nse", "nse_sd": "sd_over_seeds"}))


def opening(run: Results) -> Opening:
    paper, method, claimed = _PAPERS[run.kind]
    scenario, means = _main_scenario(run.table("scores")), _means(run)
    main = means[means["scenario"] == scenario].set_index("method")
    ours, normal = (number(main["nse"][name]) or "undefined" for name in (method, "climatology"))
    models = means[~means["method"].isin(_BASELINES)]
    form = "as published" if run.settings.published else "in their repaired forms"
    headline = f"On these records {method} has a test NSE of {ours}, and climatology has {normal}."
    text = (
        f"{paper} report {claimed:.2f}. Ours is the mean over stations, with the inputs "
        f"“{scenario}”. Of the study's {len(models)} pairs of model and inputs, "
        f"{(models['msss'] > 0).sum() or 'none'} did better than climatology. "
        f"Each score is the median of {run.settings.seeds} seeds, with the optimisers {form}."
    )
    return Opening(Verdict("", headline, text))


def page(run: Results) -> Page:
    before = [_scores(run)]
    if left_out := listed(run.dataset, "left_out"):
        caption = f"Parts of the protocol that did not apply: {len(left_out)}"
        table = Table(caption, pd.DataFrame({"What, and why": left_out}), folded=len(left_out) > 4)
        before.append(Section("Left out", tables=[table]))
    if np.isfinite(run.dataset["lat"].values).any():
        before.append(_maps(run))
    names = run.table("scores")["station"].unique()
    stations = [_station(run, row, name) for row, name in enumerate(names, 1)]
    return Page(before, stations, [tuning.section(run)])


def _scores(run: Results) -> Section:
    scenarios = [name for name in _means(run)["scenario"].unique() if name != "eemd"]
    charts = [
        Chart(f"skill-{name}", plots.study_skill, options={"scenario": name}) for name in scenarios
    ]
    if run.kind == "malaysia":
        charts.append(Chart("nested-lags", plots.nested_lags))
    text = (
        "The first 70% of each station's months train and the rest test. MSSS is the share of "
        "climatology's squared error that was removed, so below zero is worse than the "
        "calendar-month mean. Positive PBIAS means too little rain was forecast. “mlp-random” is "
        "the same network trained by random search, as a control."
    )
    caption = "Test scores, the mean over stations (errors in mm)"
    table = Table(caption, summary_table(run), "scores.csv")
    return Section("Scores", [text], charts, [table], run)


def _maps(run: Results) -> Section:
    charts = [Chart("stations", plots.station_map, size=MAP_SIZE)]
    if "kappa" not in run.table_names:
        return Section("Maps", charts=charts, source=run)
    scenario, kappa = _main_scenario(run.table("scores")), run.table("kappa")
    methods = [name for name in kappa["method"].unique() if name not in ("linear", "mlp-random")]
    for method in (None, *methods):
        name, options = f"map-{method or 'observed'}", {"scenario": scenario, "method": method}
        charts.append(Chart(name, plots.rainfall_map, options=options, size=MAP_SIZE))
    kappas = kappa.pivot(index="method", columns="scenario", values="kappa").reset_index()
    text = (
        f"Inverse-distance surfaces for the inputs “{scenario}”. Kappa compares the observed and "
        "forecast map of every test month, classed by the quartiles of training rainfall: 0 is "
        "chance and 1 is perfect. The seasons alone earn climatology's value."
    )
    table = Table("Cohen's kappa for each set of inputs", shown(kappas), "kappa.csv")
    return Section("Maps", [text], charts, [table], run)


def _station(run: Results, row: int, station: str) -> Section:
    scores = run.rows("scores", station=station)
    scenario, stem = _main_scenario(scores), file_stem(row, station)
    methods = scores.loc[scores["scenario"] == scenario, "method"].unique()
    charts = [
        Chart(f"{stem}-{name}", plot, options={"station": station} | options)
        for name, plot, options in _station_plots(run.kind, scenario, methods)
    ]
    spreads = [name for name in scores if name.endswith("_sd") and name != "nse_sd"]
    caption = (
        "Training and test scores. "
        "The ratings were set for monthly streamflow (Moriasi et al., 2007)"
    )
    tables = [Table(caption, shown(scores, "station", *spreads), "scores.csv", folded=True)]
    tables += [
        Table(caption, shown(run.rows(name, station=station), "station"), f"{name}.csv", True)
        for name, caption in _STATION_TABLES.items()
        if name in run.table_names
    ]
    text = (
        f"Figures show the inputs “{scenario}”, and each month's median over seeds. "
        "A star marks an input that its loadings kept."
    )
    return Section(station, [text], charts, tables, run)


def _station_plots(
    kind: str, scenario: str, methods: Iterable[str]
) -> Iterator[tuple[str, Any, dict[str, str]]]:
    """The name, function and options of each of a station's figures."""
    inputs, models = {"scenario": scenario}, [name for name in methods if name not in _BASELINES]
    yield "series", plots.study_series, inputs | {"method": _PAPERS[kind][1]}
    yield "climate", plots.monthly_climate, {}
    yield "scree", plots.scree, inputs
    yield "loadings", plots.loadings, inputs
    yield "taylor", plots.study_taylor, inputs
    yield "convergence", plots.convergence, inputs
    if kind == "malaysia":
        yield "box", plots.box_plots, inputs
        yield "markov", plots.wet_states, {}
    else:
        yield "relative-error", plots.relative_error, inputs
    for method in (*models, "climatology"):
        yield f"scatter-{method}", plots.study_scatter, inputs | {"method": method}
    for method in models if kind == "iran" else ():
        yield f"band-{method}", plots.uncertainty_band, inputs | {"method": method}
