"""The reports of the two studies, and of tuning."""

from typing import Any

import numpy as np
import pandas as pd

from ombros import plots
from ombros.formatting import number
from ombros.records.dataset import listed
from ombros.report.figures import Chart, file_stem
from ombros.report.outlook import MAP_SIZE
from ombros.report.page import Opening, Page, Section, Table, Verdict, shown
from ombros.results import Results

_PAPERS = {
    "malaysia": ("Sammen et al. (2023)", "mlp-hgso", 0.90),
    "iran": ("Banadkooki et al. (2019)", "mlp-fra", 0.92),
}
_BASELINES = ("climatology", "linear", "linear+eemd", "mlp-random")
_CAPTIONS = {
    "lag_correlations": "Correlation of each lag with rainfall, in training",
    "gamma": "Gamma test: a lower V ratio means more that could be explained",
    "pca": "Eigenvalues and KMO",
    "loadings": "Loadings, before and after varimax",
    "input_ranges": "Ranges of the inputs",
    "svr": "SVR settings found, in scaled units",
    "uncertainty": "Monte Carlo bands: only “residual” is a prediction interval",
    "markov": "Markov chains of wet and dry months, with counts",
    "equations": "M5 rules and MARS terms, for inputs and rain scaled to ±1",
    "taguchi": "Mean signal-to-noise ratio at each level",
    "taguchi_trials": "The sixteen trials and the confirmation",
    "grid": "Population and iterations",
    "sizes": "Network sizes tried",
}


def _main_scenario(run: Results, station: str | None = None) -> str:
    scores = run.table("scores")
    scenarios = set(
        scores["scenario"]
        if station is None
        else scores.loc[scores["station"] == station, "scenario"]
    )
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
    if run.kind == "tune":
        return shown(run.table("grid" if "grid" in run.table_names else "taguchi"))
    return shown(_means(run).rename(columns={"nse": "test_nse", "nse_sd": "sd_over_seeds"}))


def opening(run: Results) -> Opening:
    settings = run.settings
    if run.kind == "tune":
        found = [
            f"population {settings.population}",
            f"iterations {settings.iterations}",
            *settings.optimizer_options,
        ]
        return Opening(
            Verdict(
                "",
                f"The best settings for “{settings.method}” were: {', '.join(found)}.",
                f"Tuning saw months up to {settings.tuned_through}. A run with --config and this "
                "settings.toml scores only later "
                "ones. Differences smaller than the spread over repeats are noise.",
            )
        )
    (paper, method, claimed), scenario, means = _PAPERS[run.kind], _main_scenario(run), _means(run)
    nse = (
        means[means["scenario"] == scenario]
        .set_index("method")["nse"]
        .map(number)
        .replace("", "undefined")
    )
    models = means[~means["method"].isin(_BASELINES)]
    return Opening(
        Verdict(
            "",
            (
                f"On these records {method} has a test NSE of {nse[method]}, and climatology has "
                f"{nse['climatology']}."
            ),
            f"{paper} report {claimed:.2f}. Ours is the mean over stations, with the inputs "
            f"“{scenario}”. Of the study's {len(models)} pairs of model and inputs, "
            f"{(models['msss'] > 0).sum() or 'none'} did better than climatology. Each score is "
            f"the median of {settings.seeds} seeds, with the optimisers "
            f"{'as published' if settings.published else 'in their repaired forms'}.",
        )
    )


def _tables(run: Results, names: tuple[str, ...], station: str | None = None) -> list[Table]:
    tables = []
    for name in (name for name in names if name in run.table_names):
        rows = run.table(name) if station is None else run.table(name).query("station == @station")
        tables.append(
            Table(
                _CAPTIONS[name],
                shown(rows, "station").dropna(axis=1, how="all"),
                f"{name}.csv",
                folded=True,
            )
        )
    return tables


def _tuning(run: Results) -> Section:
    charts = (
        [Chart("grid", plots.grid_errors, "Bars are one standard deviation over three repeats.")]
        if "grid" in run.table_names
        else []
    )
    if "taguchi" in run.table_names:
        optimizers = run.table("taguchi")["optimizer"].unique()
        charts += [
            Chart(f"taguchi-{name}", plots.main_effects, "Higher is better.", {"optimizer": name})
            for name in optimizers
        ]
    text = [
        (
            "Settings were chosen on the last fifth of the training months, never on months that "
            "are scored."
        )
    ]
    if run.kind != "tune":
        text[0] += (
            f" Tuning used {run.table('sizes')['station'].iloc[0]}, whose training months end "
            "first."
        )
    return Section(
        "Tuning", text, charts, _tables(run, ("taguchi", "taguchi_trials", "grid", "sizes")), run
    )


def page(run: Results) -> Page:
    if run.kind == "tune":
        return Page([_tuning(run)])
    scenarios = [name for name in _means(run)["scenario"].unique() if name != "eemd"]
    charts = [
        Chart(f"skill-{name}", plots.study_skill, options={"scenario": name}) for name in scenarios
    ]
    charts += [Chart("nested-lags", plots.nested_lags)] if run.kind == "malaysia" else []
    text = [
        "The first 70% of each station's months train and the rest test. MSSS is the share of "
        "climatology's squared error that was removed, so below zero is worse than the "
        "calendar-month mean. Positive PBIAS means too little rain was forecast. “mlp-random” is "
        "the same network trained by random search, as a control."
    ]
    table = Table(
        "Test scores, the mean over stations (errors in mm)", summary_table(run), "scores.csv"
    )
    before = [Section("Scores", text, charts, [table], run)]
    if left_out := listed(run.dataset, "left_out"):
        before.append(
            Section(
                "Left out",
                tables=[
                    Table(
                        f"Parts of the protocol that did not apply: {len(left_out)}",
                        pd.DataFrame({"What, and why": left_out}),
                        folded=len(left_out) > 4,
                    )
                ],
            )
        )
    if np.isfinite(run.dataset["lat"].values).any():
        before.append(_maps(run))
    stations = [
        _station(run, row + 1, name)
        for row, name in enumerate(run.table("scores")["station"].unique())
    ]
    return Page(before, stations, [_tuning(run)])


def _maps(run: Results) -> Section:
    charts = [Chart("stations", plots.station_map, size=MAP_SIZE)]
    if "kappa" not in run.table_names:
        return Section("Maps", charts=charts, source=run)
    scenario, kappa = _main_scenario(run), run.table("kappa")
    for method in (
        None,
        *(name for name in kappa["method"].unique() if name not in ("linear", "mlp-random")),
    ):
        charts.append(
            Chart(
                f"map-{method or 'observed'}",
                plots.rainfall_map,
                options={"scenario": scenario, "method": method},
                size=MAP_SIZE,
            )
        )
    table = kappa.pivot(index="method", columns="scenario", values="kappa").reset_index()
    text = (
        f"Inverse-distance surfaces for the inputs “{scenario}”. Kappa compares the observed and "
        "forecast map of every test month, classed by the quartiles of training rainfall: 0 is "
        "chance and 1 is perfect. The seasons alone earn climatology's value."
    )
    return Section(
        "Maps",
        [text],
        charts,
        [Table("Cohen's kappa for each set of inputs", shown(table), "kappa.csv")],
        run,
    )


def _station(run: Results, row: int, station: str) -> Section:
    scenario, stem, method = (
        _main_scenario(run, station),
        file_stem(row, station),
        _PAPERS[run.kind][1],
    )
    scores = run.table("scores").query("station == @station")
    models = [
        name
        for name in scores.query("scenario == @scenario")["method"].unique()
        if name not in _BASELINES
    ]

    def chart(name: str, plot: Any, **options: str) -> Chart:
        return Chart(f"{stem}-{name}", plot, options={"station": station} | options)

    charts = [
        chart("series", plots.study_series, scenario=scenario, method=method),
        chart("climate", plots.monthly_climate),
    ]
    each = {
        "scree": plots.scree,
        "loadings": plots.loadings,
        "taylor": plots.study_taylor,
        "convergence": plots.convergence,
    }
    each |= (
        {"box": plots.box_plots}
        if run.kind == "malaysia"
        else {"relative-error": plots.relative_error}
    )
    charts += [chart(name, plot, scenario=scenario) for name, plot in each.items()]
    charts += [chart("markov", plots.wet_states)] if run.kind == "malaysia" else []
    charts += [
        chart(f"scatter-{name}", plots.study_scatter, scenario=scenario, method=name)
        for name in (*models, "climatology")
    ]
    if run.kind == "iran":
        charts += [
            chart(f"band-{name}", plots.uncertainty_band, scenario=scenario, method=name)
            for name in models
        ]
    spreads = [name for name in scores if name.endswith("_sd") and name != "nse_sd"]
    caption = (
        "Training and test scores. The ratings were set for monthly streamflow (Moriasi et al., "
        "2007)"
    )
    tables = [Table(caption, shown(scores, "station", *spreads), "scores.csv", folded=True)]
    names = (
        "lag_correlations",
        "gamma",
        "pca",
        "loadings",
        "input_ranges",
        "svr",
        "uncertainty",
        "markov",
        "equations",
    )
    text = (
        f"Figures show the inputs “{scenario}”, and each month's median over seeds. A star marks "
        "an input that its loadings kept."
    )
    return Section(station, [text], charts, tables + _tables(run, names, station), run)
