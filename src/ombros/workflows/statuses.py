"""The table of stations: what a run does for each one, and why."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from ombros import months
from ombros.backtest.outlooks import FEWEST_REFERENCE_YEARS
from ombros.backtest.reference import earlier_years, in_reference
from ombros.backtest.schedule import FEWEST_YEARS, Plan, State
from ombros.backtest.walk import as_known
from ombros.errors import RecordError, SettingsError
from ombros.history import History
from ombros.records.summary import summarise
from ombros.workflows.network import Network

_STATUSES = {State.CLOSED: "closed", State.SHORT: "too short", State.READY: "ok"}


def station_statuses(
    network: Network, plans: Sequence[Plan], reference: range | None
) -> pd.DataFrame:
    """Every reported station, with what will be done for it and why. The last plan leads."""
    tables, forecastable, referenced = [], False, reference is None
    for names in network.batches(network.reported):
        records, history = network.subset(names), network.history(names, with_inputs=False)
        table = summarise(records, network.variable.name)
        remarks = (
            records.series["remark"].values if network.is_region(names[0]) else [""] * len(names)
        )
        reasons = [[remark] for remark in remarks]
        for plan in plans:
            state = plan.states(history)[:, -1]
            each = (_for_season if plan.yearly else _for_months)(history, plan, state, table)
            for row, (own, possible) in enumerate(each):
                last = table["last"][row]
                closed = [f"no value since {last}"] if last else ["no values"] * (not remarks[row])
                reasons[row] += closed if state[row] == State.CLOSED else own
                forecastable |= possible and plan is plans[-1] and state[row] != State.CLOSED
        if reference is not None:
            years = _reference_years(history, plans, reference)
            referenced |= bool((years >= FEWEST_REFERENCE_YEARS).any())
            too_few = (years < FEWEST_REFERENCE_YEARS) & (state != State.CLOSED)
            for row in np.flatnonzero(too_few).tolist():
                reasons[row].append(
                    f"{years[row]} years of a target in the reference period, "
                    f"and its normal and terciles need {FEWEST_REFERENCE_YEARS}"
                )
        table.insert(1, "status", [_STATUSES[one] for one in state])
        table.insert(2, "reason", ["; ".join(filter(None, dict.fromkeys(own))) for own in reasons])
        tables.append(table)
    stations = pd.concat(tables, ignore_index=True)
    if not forecastable and (stations["status"] != "closed").any():
        notes = " ".join(network.records.all_notes)
        raise RecordError(f"Nothing can be forecast: {_cause(network, plans[-1])} {notes}".strip())
    if reference is not None and not referenced:
        raise SettingsError(
            f"--reference: no station has {FEWEST_REFERENCE_YEARS} years of the target from "
            f"{reference[0]} to {reference[-1]}. Give a longer period, or none."
        )
    return stations


def _reference_years(history: History, plans: Sequence[Plan], reference: range) -> np.ndarray:
    """(station,) the fewest years of a reference period that any of the leading targets has."""
    real, plan = as_known(history, history.origin), plans[-1]
    samples = (
        in_reference(real, t, reference) for t in (plan.totals if plan.yearly else plan.fitted)
    )
    return np.min([np.isfinite(sample).sum(axis=-1) for sample in samples], axis=0)


def _cause(network: Network, plan: Plan) -> str:
    target = plan.targets[-1] if plan.yearly else plan.targets[0]
    first, last = (months.NAMES[(network.origin + n) % 12] for n in (target.lead, target.last_lead))
    if plan.yearly:
        begun = ", and every month of it so far this year" * bool(target.observed_months)
        return f"no station has a whole season from {first} to {last}{begun}. Check --season."
    return (
        f"no station has ever recorded {first}, the first target. ombros needs a continuous "
        "monthly series of a year or more, or --season for the months that the records hold."
    )


def _for_months(
    history: History, plan: Plan, states: np.ndarray, table: pd.DataFrame
) -> Iterator[tuple[list[str], bool]]:
    """Each station's reasons, and whether any of its months can be forecast."""
    targets = (history.origin + np.array([target.lead for target in plan.fitted])) % 12
    seen = np.isfinite(months.by_year(history.values)).any(axis=1)[:, targets]
    for state, known, last, count in zip(states, seen, table["last"], table["months"], strict=True):
        reasons = []
        if state == State.SHORT:
            reasons.append(
                f"{count} months of record, so climatology only; "
                f"models and terciles need {FEWEST_YEARS} years, a verdict 8 and SPI 20"
            )
        if last != months.label(history.origin):
            reasons.append(f"forecast without the months since {last}")
        if unseen := ", ".join(months.NAMES[month] for month in targets[~known]):
            reasons.append(f"never recorded {unseen}, so not forecast for it")
        yield reasons, bool(known.any())


def _for_season(
    history: History, plan: Plan, states: np.ndarray, table: pd.DataFrame
) -> Iterator[tuple[list[str], bool]]:
    """Each station's reasons, and whether its season can be forecast."""
    target, length = plan.totals[0], history.values.shape[-1]
    end, years = np.array([history.origin + target.last_lead]), length // 12 + 2
    seasons = np.isfinite(earlier_years(history, target.remainder.length, end, years)).sum(
        axis=(1, 2)
    )
    real = as_known(history, history.origin).values
    so_far = np.isfinite(real[:, max(length - target.observed_months, 0) :]).all(axis=1)
    for state, count, whole in zip(states, seasons, so_far, strict=True):
        reasons = []
        if not count:
            reasons.append("never recorded the whole season, so not forecast for it")
        elif state == State.SHORT:
            reasons.append(
                f"{count} whole seasons, so climatology only; "
                f"models and terciles need {FEWEST_YEARS}, and a verdict 25"
            )
        if not whole:
            reasons.append(
                "a month of the season so far is missing or left out, so its total is not forecast"
            )
        yield reasons, bool(count and whole)
