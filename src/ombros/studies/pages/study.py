"""The reports of the two studies."""

import numpy as np
import pandas as pd

from ombros import months
from ombros.formatting import number, percent
from ombros.plots.maps import station_map
from ombros.records.dataset import listed
from ombros.report.figures import MAP_SIZE, Chart, file_stem
from ombros.report.page import Opening, Page, Section, Table, Verdict, shown
from ombros.results import Results
from ombros.studies.figures import maps, selection, study
from ombros.studies.pages import findings, tuning
from ombros.studies.pages.stations import section as station_section
from ombros.studies.pages.stations import stems as file_stems
from ombros.studies.rows import BASELINES, PAPER_SUFFIX, RAW_LAGS, RETAINED_LAGS

_PRINTED_STATIONS = 3  # PDF and PNG cost three times what the page's figures do.
_FULL_STATIONS = 20  # All of a station's figures add up to 0.7 MB to the page.


def title(run: Results) -> str:
    return f"The {run.kind.capitalize()} study, repeated"


def summary_table(run: Results) -> pd.DataFrame:
    return findings.cells(run, findings.means(run))


def opening(run: Results) -> Opening:
    paper, favoured, claimed = findings.PAPERS[run.kind]
    means = findings.means(run)
    scenario, method = findings.leading(run)
    nse = means[means["scenario"] == scenario].set_index("method")["test_nse"]
    stations = run.rows("scores", scenario=scenario, method=method)["station"].unique()
    where = f"at {stations[0]}" if len(stations) == 1 else f"the mean of {len(stations)} stations"
    ours, normal = (findings.nse_text(nse[name]) for name in (method, "climatology"))
    headline = f"On these records {method} has a test NSE of {ours}, and climatology has {normal}."
    if "persistence" in nse:
        headline += f" Persistence has {findings.nse_text(nse['persistence'])}."
    form = "as published" if run.settings.published else "in their repaired forms"
    text = [
        f"{paper} report {claimed:.2f} for {favoured}, on rainfall.",
        f"Ours is {where}, in the scenario “{scenario}”.",
    ]
    if means["sd_over_seeds"].notna().any():
        text.append(f"A random model's score is the median of {run.settings.seeds} seeds.")
    if run.settings.published or means["method"].str.contains("-(?:hgso|bat|fra)").any():
        text.append(f"The optimisers ran {form}.")
    if warning := findings.smoothing_warning(run):
        headline, text = "These scores are not to be trusted.", [warning, headline]
        return Opening(Verdict("worse", headline, " ".join(text)))
    remarks = [findings.told_apart(run), _coming(run, method)]
    return Opening(Verdict("", headline, " ".join(text)), remarks=list(filter(None, remarks)))


def _coming(run: Results, method: str) -> str:
    """Next month by the leading method, at the first station that has it."""
    if "next_month" not in run.table_names:
        return ""
    stations, values = findings.next_month(run)
    if method not in values:
        return ""
    first, digits = values[method].first_valid_index(), findings.decimals(run)
    forecast, normal = (
        f"{number(values.loc[first, name], digits)} {run.variable.units}".strip()
        for name in (method, "climatology")
    )
    return (
        f"For {_month_ahead(run)} at {stations.loc[first, 'Station']}, {method} gives {forecast} "
        f"and climatology {normal}. Every model's value is in next_month.csv."
    )


def _month_ahead(run: Results) -> str:
    return months.spoken(months.parse(run.table("next_month")["target"].iloc[0]))


def page(run: Results) -> Page:
    before = [_scores(run), *left_out(run)]
    if np.isfinite(run.dataset["lat"].values).any():
        before.append(_maps(run))
    every = run.settings.all_figures
    stations = [
        station_section(
            run,
            row,
            name,
            printed=every or row <= _PRINTED_STATIONS,
            full=every or row <= _FULL_STATIONS,
        )
        for row, name in enumerate(run.table("scores")["station"].unique(), 1)
    ]
    after = [tuning.section(run)] if tuning.was_tuned(run) else []
    return Page(before, stations, after + _next_month(run), f"study {run.kind}")


def left_out(run: Results) -> list[Section]:
    """The section on what did not apply, if anything did not."""
    if not (reasons := listed(run.dataset, "left_out")):
        return []
    caption = f"Parts of the protocol that did not apply: {len(reasons)}"
    table = Table(caption, pd.DataFrame({"What, and why": reasons}), folded=len(reasons) > 4)
    return [Section("Left out", tables=[table])]


def _scores(run: Results) -> Section:
    means = findings.means(run)
    scenarios, methods = list(means["scenario"].unique()), set(means["method"])
    charts = [
        Chart(f"skill-{_slug(name)}", study.study_skill, options={"scenario": name}, printed=True)
        for name in scenarios
        if name != "eemd"
    ]
    if run.kind == "malaysia":
        charts.append(Chart("nested-lags", selection.nested_lags, printed=True))
    text = [_protocol(run, scenarios, methods)]
    caption = run.variable.with_units("Test scores, the mean over stations, with MAE and RMSE")
    tables = [Table(caption, findings.cells(run, means), "scores.csv")]
    if "inputs_used" in run.table_names:
        used = findings.headed(run.table("inputs_used"))
        text += _lost_inputs(used)
        tables.append(Table("What each scenario was fed", shown(used), "inputs_used.csv", True))
    if "differences" in run.table_names:
        caption = (
            f"Differences in test MSSS in “{findings.main_scenario(means)}”, paired on the same "
            "months. The 90% intervals allow for the seeds and for the number of pairs, so fewer "
            "--methods narrow them"
        )
        tables.append(Table(caption, shown(run.table("differences")), "differences.csv", True))
    return Section("Scores", text, charts, tables, run)


def _protocol(run: Results, scenarios: list[str], methods: set[str]) -> str:
    """How to read the table of scores."""
    sentences = [
        f"The first {percent(run.settings.split or 0.7)} of each station's months train and the "
        "rest test. MSSS is the share of climatology's squared error that was removed, so below "
        "zero is worse than the calendar-month mean. Positive PBIAS means too low a forecast."
    ]
    if "mlp-random" in methods:
        sentences.append("“mlp-random” is the same network trained by random search, as a control.")
    if "persistence" in methods:
        sentences.append("“persistence” carries last month's departure from normal forward.")
    if RETAINED_LAGS in scenarios:
        sentences.append(f"“{RETAINED_LAGS}” holds the lags that the paper kept.")
    if any(name.endswith(PAPER_SUFFIX) for name in scenarios):
        sentences.append(
            f"Scenarios that end in “{PAPER_SUFFIX}” feed the lags that the paper kept. The others "
            "choose theirs from each station's training months."
        )
    if RAW_LAGS in scenarios:
        sentences.append(
            f"“{RAW_LAGS}” feeds every lag as it is. The other scenarios choose theirs from each "
            "station's training months."
        )
    return " ".join(sentences)


def _lost_inputs(used: pd.DataFrame) -> list[str]:
    """Where a scenario holds less than its name says."""
    notes = used.assign(note=used["note"].str.split("; ")).explode("note")
    notes["note"] = notes["note"].str.replace(
        r"KMO is .*", "raw lags were fed, since KMO was too low for components", regex=True
    )
    lines = [
        f"In “{scenario}” at {findings.joined(list(rows['station']))}, {note}."
        for (scenario, note), rows in notes[notes["note"] != ""].groupby(["scenario", "note"])
    ]
    return [" ".join(lines)] if lines else []


def _slug(name: str) -> str:
    return file_stem(0, name)[4:]


def _maps(run: Results) -> Section:
    charts = [Chart("stations", station_map, size=MAP_SIZE, printed=True)]
    chosen = listed(run.dataset, "mapped")
    if "kappa" not in run.table_names and not run.settings.map_month:
        return Section("Maps", charts=charts, source=run)
    scenario = findings.main_scenario(run.table("scores"))
    tested = run.rows("predictions", scenario=scenario, period="test")
    models = [name for name in tested["method"].unique() if name not in BASELINES] or ["linear"]
    stems = file_stems([*models, "climatology"])
    for month in (None, *chosen):
        for method, stem in ({None: "observed"} | stems).items():
            name = f"map-{stem}" + (f"-{month.lower()}" if month else "")
            options = {"scenario": scenario, "method": method, "month": month}
            plot = maps.rainfall_map
            charts.append(Chart(name, plot, options=options, size=MAP_SIZE, printed=True))
    text, tables = f"Inverse-distance surfaces of the test months, in “{scenario}”.", []
    if "kappa" in run.table_names:
        text += (
            " Kappa compares the observed and forecast maps, classed by the quartiles of the "
            "training months: 0 is chance and 1 is perfect. The seasons alone earn climatology's "
            "value. Maps and kappa are of each month's median over seeds."
        )
        kappas = run.table("kappa").pivot(index="method", columns="scenario", values="kappa")
        caption = "Cohen's kappa over the maps of every test month"
        tables.append(Table(caption, shown(kappas.reset_index()), "kappa.csv"))
    if "kappa_by_month" in run.table_names:
        kappas = run.rows("kappa_by_month", scenario=scenario)
        kappas = kappas.pivot(index="method", columns="month", values="kappa")
        kappas = kappas.filter(chosen).map(number)
        caption = "Cohen's kappa for each chosen month; blank if both maps lie in one class"
        tables.append(Table(caption, shown(kappas.reset_index()), "kappa_by_month.csv"))
    return Section("Maps", [text], charts, tables, run)


def _next_month(run: Results) -> list[Section]:
    if "next_month" not in run.table_names:
        return []
    text = (
        "These come from the very models that were scored above, each as the median over its "
        "seeds. Trust one no further than its test score. For a forecast with odds and a range, "
        "use “ombros forecast”."
    )
    stations, values = findings.next_month(run)
    cells = pd.concat([stations, values.map(number, digits=findings.decimals(run))], axis=1)
    caption = run.variable.with_units(f"{run.variable.title} in {_month_ahead(run)}")
    return [Section("Next month", [text], tables=[Table(caption, cells, "next_month.csv")])]
