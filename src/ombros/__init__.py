"""Monthly rainfall forecasts from gauge records, verified against climatology."""

import importlib
from typing import TYPE_CHECKING, Any

from ombros.errors import OmbrosError, RecordError, RunError, SettingsError
from ombros.version import __version__

if TYPE_CHECKING:
    from ombros.readers.reader import read
    from ombros.runs.commands import check, compare, forecast, verify
    from ombros.runs.run import Run
    from ombros.runs.storage import storage
    from ombros.runs.studies import audit, study, tune
    from ombros.settings import Settings
    from ombros.workflows.fetch import fetch

# Imported on first use, so that `import ombros` and `ombros --help` load nothing numerical.
_HOMES = {"read": "readers.reader", "Settings": "settings", "Run": "runs.run"}
_HOMES |= {"fetch": "workflows.fetch", "storage": "runs.storage"}
_HOMES |= dict.fromkeys(("check", "compare", "forecast", "verify"), "runs.commands")
_HOMES |= dict.fromkeys(("audit", "study", "tune"), "runs.studies")
_MODULES = ("climate", "forecasting", "inputs", "maps", "models", "optimize", "plots", "scores")

__all__ = [
    "OmbrosError",
    "RecordError",
    "Run",
    "RunError",
    "Settings",
    "SettingsError",
    "__version__",
    "audit",
    "check",
    "compare",
    "fetch",
    "forecast",
    "read",
    "storage",
    "study",
    "tune",
    "verify",
]


def __getattr__(name: str) -> Any:
    if name in _MODULES:
        return importlib.import_module(f"ombros.{name}")
    if name not in _HOMES:
        raise AttributeError(f"module 'ombros' has no attribute '{name}'")
    return getattr(importlib.import_module(f"ombros.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
