"""One station's part of a study's report."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import pandas as pd

from ombros.report.figures import Chart, file_stem
from ombros.report.page import Section, Table
from ombros.results import Results
from ombros.studies.figures import markov, selection, study
from ombros.studies.pages import findings
from ombros.studies.rows import BASELINES, PAPER_SUFFIX

_TABLES = {
    "lag_correlations": "Correlation of each lag with the target, in training",
    "gamma": "Gamma test: a lower V ratio means more that could be explained",
    "pca": "Eigenvalues and KMO",
    "eigenvectors": "Eigenvectors",
    "loadings": "Loadings, before and after varimax",
    "input_ranges": "Ranges of the inputs",
    "svr": "SVR settings found by each seed, in scaled units",
    "uncertainty": "Monte Carlo bands: only “residual” is a prediction interval",
    "markov": "Markov chains, with counts",
    "equations": "M5 rules and MARS terms, for inputs and target scaled to ±1",
}


def stems(names: Sequence[str]) -> dict[str, str]:
    """A distinct part of a file name for each method or scenario, whatever it is called."""
    found: dict[str, str] = {}
    for number, name in enumerate(names, 1):
        stem = file_stem(number, name)
        found[name] = stem if stem[4:] in ("", "observed", *found.values()) else stem[4:]
    return found


def section(run: Results, row: int, station: str, *, printed: bool, full: bool) -> Section:
    """A station's figures and tables.

    Parameters
    ----------
    row
        Its number, which starts its figures' file names.
    printed
        Whether to write the figures as PDF and PNG too.
    full
        Whether to draw every figure, or only the series and the Taylor diagram.
    """
    scores = run.rows("scores", station=station)
    scenario, stem = findings.main_scenario(scores), file_stem(row, station)
    charts = [
        replace(
            chart,
            name=f"{stem}-{chart.name}",
            options={"station": station} | chart.options,
            printed=printed,
            fixed=chart.fixed and run.variable.is_rain,  # Others' ticks may need a wider margin.
        )
        for chart in _charts(run, station, scores, scenario)
        if full or chart.name in ("series", "taylor")
    ]
    spreads = [name for name in scores if name.endswith("_sd") and name != "nse_sd"]
    caption = (
        "Training and test scores. The ratings were set for monthly streamflow "
        "(Moriasi et al., 2007)"
    )
    cells = findings.cells(run, scores, "station", *spreads)
    tables = [Table(caption, cells, "scores.csv", folded=True)]
    for name in (name for name in _TABLES if name in run.table_names):
        rows = run.rows(name, station=station)
        if name == "eigenvectors":
            rows = vectors_as_matrix(rows[rows["scenario"] == scenario])
        cells = findings.cells(run, rows, "station")
        tables.append(Table(_TABLES[name], cells, f"{name}.csv", folded=True))
    text = [
        findings.fed(run, station, scenario),
        f"Figures show “{scenario}” unless they name another scenario.",
        _how_to_read(run) if full else "For this station's other figures, give --all-figures.",
    ]
    return Section(station, [" ".join(filter(None, text))], charts, tables, run)


def _how_to_read(run: Results) -> str:
    if run.kind == "iran":
        return (
            "The series follows each month's median over seeds, and a band the first seed. p is "
            "the share of months inside a band, and d its mean width in observed standard "
            "deviations. A star marks an input that its loadings kept."
        )
    text = "The series and the Markov chains follow each month's median over seeds."
    wet = f"A month counts as “{markov.states(run)[1]}” if it is above"
    if (threshold := run.settings.wet_threshold) is not None:
        return f"{text} {wet} {f'{threshold:g} {run.variable.units}'.strip()}."
    return (
        f"{text} {wet} its calendar month's training median, so even a flat forecast changes "
        "state with the seasons."
    )


def vectors_as_matrix(rows: pd.DataFrame) -> pd.DataFrame:
    """One station's and scenario's eigenvectors, with a column for each component."""
    matrix = rows.pivot_table("weight", "input", "component", sort=False)
    return matrix.add_prefix("PC").rename_axis(columns=None).reset_index()


def _charts(run: Results, station: str, scores: pd.DataFrame, scenario: str) -> Iterator[Chart]:
    main, inputs = scores[scores["scenario"] == scenario], {"scenario": scenario}
    method = findings.main_method(run, main)
    names = [name for name in main["method"].unique() if name not in BASELINES] or ["linear"]
    models = stems(names)
    yield Chart("series", study.study_series, options=inputs | {"method": method}, fixed=True)
    yield Chart("climate", study.monthly_climate)
    yield Chart("scree", selection.scree, options=inputs, fixed=True)
    yield Chart("loadings", selection.loadings, options=inputs)
    if _has(run, "convergence", station=station, scenario=scenario):
        yield Chart("convergence", selection.convergence, options=inputs)
    if run.kind == "malaysia":
        yield from _of_malaysia(run, station, scenario, models)
    else:
        yield from _of_iran(run, station, scores, scenario, models)
    for name, stem in (models | {"climatology": "climatology"}).items():
        options = inputs | {"method": name}
        yield Chart(f"scatter-{stem}", study.study_scatter, options=options, fixed=True)
        if run.kind == "iran" and name != "climatology":
            options = options | {"period": "train"}
            yield Chart(f"training-{stem}", study.study_scatter, options=options, fixed=True)


def _of_malaysia(
    run: Results, station: str, scenario: str, models: dict[str, str]
) -> Iterator[Chart]:
    inputs = {"scenario": scenario}
    if "eigenvectors" in run.table_names:
        yield Chart("eigenvectors", selection.eigenvectors, options=inputs)
    yield Chart("taylor", study.study_taylor, options=inputs)
    yield Chart("box", study.box_plots, options=inputs)
    yield Chart("markov", markov.wet_states, fixed=True)
    yield Chart("transitions", markov.transition_matrices, fixed=True)
    followed = {name: stem for name, stem in models.items() if "method" in run.table("markov")}
    for name, stem in ({"observed": "observed"} | followed).items():
        options = {"method": name}
        yield Chart(f"transitions-{stem}", markov.transition_matrices, "", options, fixed=True)


def _of_iran(
    run: Results, station: str, scores: pd.DataFrame, main: str, models: dict[str, str]
) -> Iterator[Chart]:
    names = [n for n in scores["scenario"].unique() if n != "eemd" and not n.endswith(PAPER_SUFFIX)]
    for scenario, stem in stems(names).items():
        inputs, ending = {"scenario": scenario}, "" if scenario == main else f"-{stem}"
        yield Chart(f"taylor{ending}", study.study_taylor, options=inputs)
        if not run.variable.is_signed:
            yield Chart(f"relative-error{ending}", study.relative_error, options=inputs)
        for method, name in models.items():
            if _has(run, "bands", station=station, scenario=scenario, method=method):
                options = inputs | {"method": method}
                yield Chart(f"band-{name}{ending}", study.uncertainty_band, "", options, fixed=True)


def _has(run: Results, table: str, **keys: str) -> bool:
    return table in run.table_names and not run.rows(table, **keys).empty
