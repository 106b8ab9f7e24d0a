"""``tune``: search an optimiser's settings on months that will never be scored."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from ombros import months
from ombros.backtest.schedule import Plan
from ombros.backtest.walk import walk
from ombros.errors import RecordError, SettingsError
from ombros.forecasting.learners import Training
from ombros.forecasting.methods import COMPONENTS, Component, method_named
from ombros.history import History
from ombros.models.hybrid import validation_start
from ombros.optimize import TAGUCHI_FACTORS, grid_search, taguchi
from ombros.optimize.tuning import Evaluate, Map, Trial, Tuned
from ombros.records.records import Records
from ombros.results import store
from ombros.scores import rmse
from ombros.seeds import derive_seed
from ombros.settings import Settings, assigned
from ombros.studies.jobs import Jobs, Tables
from ombros.workflows.engine import Engine
from ombros.workflows.network import Network
from ombros.workflows.provenance import station_frame
from ombros.workflows.scoring import Scoring

_FEWEST_YEARS = 8
_BUDGET = ("population", "iterations")


def _options(optimizer: str, trial: Trial) -> tuple[str, ...]:
    return tuple(f"{optimizer}.{n}={v:g}" for n, v in trial.items() if n not in _BUDGET)


def _validation_error(
    history: History, component: Component, training: Training, trial: Trial, repeat: int
) -> float:
    """Walk over the last fifth of a history with one fit, and give the RMSE at lead 1."""
    training = replace(
        training,
        seed=derive_seed(training.seed, "tune", repeat),
        population=trial["population"],
        iterations=trial["iterations"],
        options=training.options + _options(component.optimizer, trial),
    )
    known = np.flatnonzero(np.isfinite(history.values).any(axis=0))
    held_out = history.values[:, known[validation_start(len(known))] :]
    plan = replace(Plan.of_months([1]), served=held_out.shape[-1])
    refit = history.origin - plan.served
    walked = walk(history, [refit], [replace(component, costly=False)], plan, training)
    return float(rmse(walked["forecasts"].ravel(), held_out.ravel()))


def write_tuning(
    kind: str, records: Records, settings: Settings, engine: Engine, work: Path
) -> Path:
    """Tune on the largest group of the reported stations, and give the run's ``results.nc``."""
    network = Network(records, settings)
    method = method_named(settings.method, network.variable).name
    component = COMPONENTS.get(method)
    if component is None or not component.optimizer:
        raise SettingsError(
            f"'{method}' has no optimiser to tune. Name a hybrid, such as --method mlp-pso."
        )
    through = Scoring(network, settings).first_month() - 1
    history = _tuning_history(network, through)
    evaluate = partial(_validation_error, history, component, Training.of(settings))
    tuned, tables = _search(evaluate, component, settings, Jobs(engine, work).mapper("Tuning"))
    options = settings.optimizer_options + _options(component.optimizer, tuned.best)
    found = {name: tuned.best[name] for name in _BUDGET} | {"optimizer_options": options}
    settings = settings.model_copy(
        update=found | {"method": method, "tuned_through": months.label(through)}
    )
    store.create(work / "results.nc", station_frame(kind, network, settings), tables)
    return work / "results.nc"


def _search(
    evaluate: Evaluate, component: Component, settings: Settings, map: Map
) -> tuple[Tuned, Tables]:
    """Search from half the run's iterations to twice them, or at twice its evaluations."""
    population = settings.population or component.budget[0]
    iterations = settings.iterations or component.budget[1]
    optimizer = component.optimizer
    if (settings.search or ("grid" if optimizer == "fra" else "taguchi")) == "grid":
        step = max(iterations // 2, 1)
        tuned = grid_search(evaluate, population=population, iterations=step, map=map)
        return tuned, {"grid": tuned.table}
    fixed = assigned(settings.optimizer_options)
    factors = {
        n: v for n, v in TAGUCHI_FACTORS[optimizer].items() if f"{optimizer}.{n}" not in fixed
    }
    tuned = taguchi(evaluate, factors, evaluations=2 * population * iterations, map=map)
    levels = tuned.table.assign(optimizer=optimizer)
    return tuned, {"taguchi": levels, "taguchi_trials": tuned.trials}


def _tuning_history(network: Network, through: int) -> History:
    group = network.largest_group(Plan.of_months([1]), through)
    history = network.history(group).until(through) if group else None
    if history is None or np.isfinite(history.values).sum(axis=1).max() < 12 * _FEWEST_YEARS:
        raise RecordError(
            f"Tuning needs {_FEWEST_YEARS} years of monthly record up to {months.label(through)}, "
            "the month before those that are scored. Give a longer record, or a later --test-from."
        )
    return history
