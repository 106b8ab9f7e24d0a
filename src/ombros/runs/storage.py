"""The Python twin of ``ombros storage``."""

import tempfile
from pathlib import Path
from typing import Any

import pandas as pd

from ombros import disk, months
from ombros.errors import SettingsError
from ombros.records.records import Credit
from ombros.runs.run import Run
from ombros.settings import Settings, left_out, refuse_misplaced
from ombros.workflows import folder, publishing
from ombros.workflows.engine import Engine, Progress
from ombros.workflows.storage import FILES, refuse_replacing_a_run, write_storage

_NEEDED = {
    "run": "Name the folder of the forecast, as in: ombros storage ombros-out.",
    "reservoirs": "Give --reservoirs: a table of reservoir, station, capacity and storage.",
    "plan": "Give --plan: a table of reservoir, month and release.",
}


def storage(
    run: Run | str | Path | None = None,
    *,
    reservoirs: pd.DataFrame | str | Path | None = None,
    plan: pd.DataFrame | str | Path | None = None,
    out: str | Path | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> Run:
    """Each reservoir's storage in the months ahead, and its chance of running low.

    Parameters
    ----------
    run
        A forecast of inflow volumes with ``traces``, or its folder.
    reservoirs
        A table or a file of ``reservoir,station,capacity,storage[,dead]``.
    plan
        One of ``reservoir,month,release[,evaporation]``, and a column for each trigger level.
    out
        Also write this run folder, which must not be the forecast's.
    progress
        As for `forecast`.
    **options
        ``decimal``, ``date_order`` and ``encoding`` say how to read the files; ``config`` names a
        TOML file.
    """
    refuse_misplaced("storage", options)
    given: dict[str, Any] = {"run": run, "reservoirs": reservoirs, "plan": plan}
    frames = {n: t for n in ("reservoirs", "plan") if isinstance(t := given[n], pd.DataFrame)}
    paths = {name: value for name, value in given.items() if value is not None}
    paths |= dict.fromkeys(frames)  # So that a settings file's path does not stand for a table.
    if isinstance(run, Run):
        paths["run"] = run.folder
    settings = Settings.load(**left_out("storage", options.get("config")) | options | paths)
    for name, message in _NEEDED.items():
        if given[name] is None and getattr(settings, name) is None:
            raise SettingsError(message)
    forecast = run if isinstance(run, Run) else Run.open(str(settings.run))

    def computed(work: Path) -> Path:
        try:
            return write_storage(forecast, _credit(forecast), frames, settings, work)
        finally:
            forecast.close()

    if out is None:
        with disk.writing(Path(tempfile.gettempdir()), "name another folder in TMPDIR"):
            scratch = tempfile.TemporaryDirectory(prefix="ombros-", ignore_cleanup_errors=True)
            return Run(computed(Path(scratch.name)), scratch)
    out = Path(out)
    with folder.held(out) as work, Engine(1, progress=progress) as engine:
        refuse_replacing_a_run(out)  # Before the tables are read, and so before their errors.
        publishing.refuse_foreign(out, [*publishing.ALWAYS, *FILES])
        return Run(computed(work)).published(out, work, engine)


def _credit(forecast: Run) -> Credit:
    what = f"forecast from {months.spoken(forecast.origin)}"
    if forecast.folder is None:
        return Credit("Run", what, forecast.variable.units, sha256=forecast.sha256, object="run")
    name = f"{forecast.folder.resolve().name}/results.nc"
    return Credit(name, what, forecast.variable.units, sha256=forecast.sha256)
