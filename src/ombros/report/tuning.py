"""The report of ``tune``, and the section of a study that shows its tuning."""

import pandas as pd

from ombros import plots
from ombros.report.figures import Chart
from ombros.report.page import Opening, Page, Section, Table, Verdict, shown
from ombros.results import Results

_CAPTIONS = {
    "taguchi": "Mean signal-to-noise ratio at each level",
    "taguchi_trials": "The sixteen trials and the confirmation",
    "grid": "Population and iterations",
    "sizes": "Network sizes tried",
}


def summary_table(run: Results) -> pd.DataFrame:
    return shown(run.table("grid" if "grid" in run.table_names else "taguchi"))


def opening(run: Results) -> Opening:
    settings = run.settings
    found = [f"population {settings.population}", f"iterations {settings.iterations}"]
    listed = ", ".join([*found, *settings.optimizer_options])
    text = (
        f"Tuning saw months up to {settings.tuned_through}. A run with --config and this "
        "settings.toml scores only later ones. "
        "Differences smaller than the spread over repeats are noise."
    )
    return Opening(Verdict("", f"The best settings for “{settings.method}” were: {listed}.", text))


def page(run: Results) -> Page:
    return Page([section(run)])


def section(run: Results) -> Section:
    charts = []
    if "grid" in run.table_names:
        caption = "Bars are one standard deviation over three repeats."
        charts.append(Chart("grid", plots.grid_errors, caption))
    if "taguchi" in run.table_names:
        charts += [
            Chart(f"taguchi-{name}", plots.main_effects, "Higher is better.", {"optimizer": name})
            for name in run.table("taguchi")["optimizer"].unique()
        ]
    text = (
        "Settings were chosen on the last fifth of the training months, "
        "never on months that are scored."
    )
    if "sizes" in run.table_names:
        station = run.table("sizes")["station"].iloc[0]
        text += f" Tuning used {station}, whose training months end first."
    tables = [
        Table(caption, shown(run.table(name), "station"), f"{name}.csv", folded=True)
        for name, caption in _CAPTIONS.items()
        if name in run.table_names
    ]
    return Section("Tuning", [text], charts, tables, run)
