"""The report of ``tune``, and the section of a study that shows its tuning."""

import pandas as pd

from ombros.formatting import percent
from ombros.report.figures import Chart
from ombros.report.page import Opening, Page, Section, Table, Verdict, shown
from ombros.results import Results
from ombros.studies.figures import selection

_CAPTIONS = {
    "taguchi": "Taguchi: the mean signal-to-noise ratio at each level",
    "taguchi_trials": "Taguchi: the sixteen trials and the confirmation",
    "grid": "Population and iterations",
    "sizes": "Network sizes tried",
}


def title(run: Results) -> str:
    return "Tuned settings"


def summary_table(run: Results) -> pd.DataFrame:
    return shown(run.table("grid" if "grid" in run.table_names else "taguchi"))


def opening(run: Results) -> Opening:
    settings = run.settings
    found = [f"population {settings.population}", f"iterations {settings.iterations}"]
    listed = ", ".join([*found, *settings.optimizer_options])
    text = (
        f"Tuning saw months up to {settings.tuned_through}. A run with --config and this "
        f"settings.toml scores only later ones. {_against_noise(run)}"
    )
    return Opening(Verdict("", f"The best settings for “{settings.method}” were: {listed}.", text))


def _against_noise(run: Results) -> str:
    """How far apart the trials' errors lie, beside what a change of seed does to one."""
    trials = run.table("grid" if "grid" in run.table_names else "taguchi_trials")
    errors, noise = trials["validation_rmse"], (trials["validation_rmse_sd"] ** 2).mean() ** 0.5
    if not (lowest := errors.min()) > 0:
        return ""
    return (
        f"The worst trial's error was {percent(errors.max() / lowest - 1, 2)} above the best's. "
        f"Repeats of one trial have a standard deviation of {percent(noise / lowest, 2)}, and "
        "differences up to about three times that are noise."
    )


def page(run: Results) -> Page:
    return Page([section(run)], command="forecast")


def was_tuned(run: Results) -> bool:
    return any(name in run.table_names for name in _CAPTIONS)


def section(run: Results) -> Section:
    charts, text, has = [], [], run.table_names
    if "grid" in has:
        caption = "Bars are one standard deviation over three repeats."
        charts.append(Chart("grid", selection.grid_errors, caption, printed=True))
    if "taguchi" in has:
        for name in run.table("taguchi")["optimizer"].unique():
            plot, options = selection.main_effects, {"optimizer": name}
            charts.append(
                Chart(f"taguchi-{name}", plot, "Higher is better.", options, printed=True)
            )
    on_training = "taguchi" in has and "training_rmse" in run.table("taguchi_trials")
    if on_training:
        text.append(
            "Taguchi's L16 design chose each optimiser's settings by the MLP's training error, "
            "with the same population × iterations for all."
        )
        if run.settings.optimizer_options:
            text.append("Settings given in --optimizer-options were kept.")
    if "sizes" in has or not on_training:
        what = "The size of network was" if on_training else "Settings were"
        text.append(f"{what} chosen on the last fifth of the training months.")
    text.append("No choice saw a month that is scored.")
    tables = {name: run.table(name) for name in _CAPTIONS if name in has}
    if run.kind != "tune":
        station = next(iter(tables.values()))["station"].iloc[0]
        text.append(f"Tuning used {station}, whose training months end first.")
    folded = [
        Table(_CAPTIONS[name], shown(table, "station"), f"{name}.csv", folded=True)
        for name, table in tables.items()
    ]
    title = "Taguchi tuning" if "taguchi" in has else "Tuning"
    return Section(title, [" ".join(text)], charts, folded, run)
