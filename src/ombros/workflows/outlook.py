"""``forecast`` and ``compare``: from records to ``results.nc``."""

from collections.abc import Mapping
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from ombros import months
from ombros.backtest.outcome import RECENT_MONTHS, components_of, target_groups
from ombros.backtest.patterns import patterns
from ombros.backtest.schedule import Plan
from ombros.climate.drought_index import SCALES
from ombros.errors import SettingsError
from ombros.forecasting import methods as named
from ombros.forecasting.estimators import seeded
from ombros.forecasting.learners import Training
from ombros.records.records import Records
from ombros.results import store
from ombros.results.layout import MONTHS
from ombros.scores import LEVELS
from ombros.settings import Settings
from ombros.targets import Season
from ombros.variables import Variable
from ombros.verification import QUARTERS
from ombros.workflows.engine import Engine
from ombros.workflows.evidence import Evidence
from ombros.workflows.network import Network
from ombros.workflows.passes import Passes
from ombros.workflows.provenance import station_frame
from ombros.workflows.scoring import scoring_of
from ombros.workflows.statuses import station_statuses


def write_outlook(
    kind: str,
    records: Records,
    settings: Settings,
    engine: Engine,
    work: Path,
    estimators: Mapping[str, Any] | None = None,
) -> Path:
    """Run a forecast or a comparison in a working folder, and give its ``results.nc``.

    ``estimators`` are the user's own regressors, under their names among the methods.
    """
    network = Network(records, settings)
    plans, training = _plans(network, settings), Training.of(settings)
    inputs = network.history(network.gauges[:1])
    several = inputs.models if len(inputs.models) > 1 else []
    walks = [
        Passes(
            network,
            plan,
            _methods(kind, settings, network.variable, plan, estimators or {}),
            [named.of_one_model(model) for model in several if plan is plans[-1]],
            training,
            scoring_of(network, plan, settings),
        )
        for plan in plans
    ]
    stations = station_statuses(network, plans, walks[0].scoring.reference)
    tables: dict[str, pd.DataFrame] = {"stations": stations}
    for passes in walks:
        passes.run(engine, work)
        evidence = Evidence(passes)
        tables |= evidence.tables()
        failed = stations["station"].isin(passes.failures)
        stations.loc[failed, "status"] = "failed"
        stations.loc[failed, "reason"] = stations.loc[failed, "station"].map(passes.failures)
    # The last walk leads: it is the season's, if there is one.
    if kind == "compare":
        tables["differences"] = evidence.differences()
    if inputs.models:
        tables["models"] = evidence.models(inputs.models)
    if inputs.fields and (group := network.largest_group(plans[-1], network.origin)):
        tables["patterns"] = patterns(network.history(group), plans[-1])

    path, frame = work / "results.nc", _frame(kind, settings, walks)
    groups = {name: own for passes in walks for name, own in _coordinates(passes).items()}
    frame = frame.assign_coords(groups.pop(MONTHS, xr.Dataset()).coords)
    store.create(path, frame, tables, groups)
    store.fill(path, chain.from_iterable(passes.pieces() for passes in walks))
    return path


def _plans(network: Network, settings: Settings) -> list[Plan]:
    """The months, unless the records hold only seasons, and then any season."""
    plans = [Plan.of_months(settings.leads, drought=network.variable.is_rain)] * (
        not network.season
    )
    if season := network.season or (settings.season and Season.parse(settings.season)):
        plans.append(Plan.of_season(season, network.origin))
    if network.season and plans[-1].totals[0].observed_months:
        raise SettingsError(
            f"{season} has begun by {months.spoken(network.origin)}, and the records hold only its "
            "totals. Give an --end before the season, or monthly records."
        )
    return plans


def _methods(
    kind: str, settings: Settings, variable: Variable, plan: Plan, estimators: Mapping[str, Any]
) -> list[named.Method]:
    asked = [settings.method]
    if kind == "compare":
        usual = (*named.COMPARED, *[named.CCA] * bool(settings.season))
        asked = [*(settings.methods or usual), named.SMOOTH, named.CLIMATOLOGY]
    methods = [
        named.of_regressor(name, partial(seeded, estimators[name]))
        if name in estimators
        else named.method_named(name, variable, yearly=plan.yearly)
        for name in asked
    ]
    return list({method.name: method for method in methods}.values())


def _frame(kind: str, settings: Settings, walks: list[Passes]) -> xr.Dataset:
    """The run's attributes, and the coordinates that its groups share."""
    first, reference = walks[0], walks[0].scoring.reference
    names = {
        "method": [method.name for method in first.methods],
        "component": [component.name for component in components_of(first.methods)],
        "source": first.sources,
    }
    attrs = {
        "test_from": months.label(first.scoring.first_target),
        "reference": f"{reference[0]}-{reference[-1]}" if reference else "",
    }
    if walks[-1].plan.yearly:
        attrs["season_test_from"] = months.label(walks[-1].scoring.first_target)
    labels = {name: np.array(values, object) for name, values in names.items()}
    frame = station_frame(kind, first.network, settings)
    return frame.assign_coords(labels | {"level": LEVELS}).assign_attrs(attrs)


def _coordinates(passes: Passes) -> dict[str, xr.Dataset]:
    """The own coordinates of each group that a walk fills."""
    groups = {}
    for name, targets in target_groups(passes.plan).items():
        leads = np.array([target.lead for target in targets])
        own: dict[str, Any] = {
            "lead": ("total", leads),
            "length": ("total", [target.length for target in targets]),
        }
        if name == MONTHS:
            shown = passes.network.origin + np.arange(1 - RECENT_MONTHS, len(leads) + 1)
            own = {
                "lead": leads,
                "quarter": np.array(QUARTERS, object),
                "time": months.to_dates(shown),
                "scale": list(SCALES),
                "step": np.r_[0, leads],
            }
        groups[name] = xr.Dataset(coords={"origin": months.to_dates(passes.origins), **own})
    return groups
