"""The Python twins of the studies' commands, and one way to run any kind of work."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from ombros.errors import SettingsError
from ombros.runs import commands
from ombros.runs.commands import Work
from ombros.runs.run import Run
from ombros.studies.audit import write_audit
from ombros.studies.iran import write_iran
from ombros.studies.malaysia import write_malaysia
from ombros.studies.tune import write_tuning
from ombros.workflows.engine import Progress
from ombros.workflows.presenting import Reading

STUDIES = ("malaysia", "iran")
KINDS = commands.KINDS | {
    "malaysia": Work("study malaysia", write_malaysia, ("scores.csv", "stations.csv")),
    "iran": Work("study iran", write_iran, ("scores.csv", "stations.csv")),
    "audit": Work("audit", write_audit, ("audit.csv", "stations.csv")),
    "tune": Work("tune", write_tuning),
}


def execute(
    kind: str,
    source: Any,
    options: Mapping[str, Any],
    out: str | Path | None = None,
    progress: Progress | None = None,
    on_reading: Callable[[Reading], None] | None = None,
) -> Run:
    """`ombros.runs.commands.execute`, for any of `KINDS`."""
    return commands.execute(kind, source, options, out, progress, on_reading, KINDS)


def study(
    name: str,
    source: Any = None,
    *,
    out: str | Path | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> Run:
    """Repeat the ``"malaysia"`` or ``"iran"`` study. The other arguments are `forecast`'s."""
    if not isinstance(name, str) or name.lower() not in STUDIES:
        raise SettingsError(
            'Name the study first: study("malaysia", records) or study("iran", records).'
        )
    return execute(name.lower(), source, options, out, progress)


def audit(
    source: Any = None,
    *,
    out: str | Path | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> Run:
    """Score each common slip of protocol beside the honest one. The arguments are `forecast`'s."""
    return execute("audit", source, options, out, progress)


def tune(
    source: Any = None,
    *,
    out: str | Path | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> Run:
    """Tune a hybrid ``method``'s optimiser on the months before those that are scored.

    The result's ``settings`` hold the values found. The arguments are `forecast`'s.
    """
    if not isinstance(options.get("method", ""), str):
        raise SettingsError('tune takes the name of a hybrid, such as method="mlp-pso".')
    return execute("tune", source, options, out, progress)
