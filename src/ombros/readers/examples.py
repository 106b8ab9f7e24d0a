"""The examples that ship with ombros, as the settings that they stand for."""

from pathlib import Path
from typing import Any

from ombros.errors import SettingsError
from ombros.readers.tables.other_series import variable_name
from ombros.settings import Settings

DEMO = Path(__file__).parents[1] / "demo"
_COLORADO = {
    "files": (DEMO / "colorado.csv",),
    "locations": DEMO / "colorado.locations.csv",
    "boundary": DEMO / "colorado.geojson",
    "predictors": (DEMO / "soi.csv",),
}
_EXAMPLES: dict[str, dict[str, Any]] = {
    "southern-africa": {
        "files": (DEMO / "southern_africa.csv",),
        "locations": DEMO / "southern_africa.locations.csv",
        "predictors": (DEMO / "ersst.nc",),
        "season": "Dec-Feb",
        "end": "2015-11",  # The height of that El Niño.
    },
    "rivers": {
        "files": (DEMO / "rivers.csv",),
        "locations": DEMO / "rivers.locations.csv",
        "season": "Apr-Jul",
        "end": "2001-03",  # After a winter of little snow.
    },
}


def defaults(settings: Settings) -> dict[str, Any]:
    """What ``--demo`` or ``--example`` sets, unless the user does."""
    return _COLORADO if settings.demo else _EXAMPLES.get(settings.example or "", {})


def with_choices(settings: Settings) -> Settings:
    """The settings with what the example of rivers forecasts, unless the user says otherwise."""
    if settings.example != "rivers":
        return settings
    choices: dict[str, Any] = {"variable": "flow", "leads": 6}
    unset = {name: v for name, v in choices.items() if name not in settings.model_fields_set}
    if variable_name(unset.get("variable", settings.variable)) == "flow":
        unset["volume"] = settings.volume or "hm3"
    return settings.model_copy(update=unset)


def expanded(settings: Settings, *, has_objects: bool) -> Settings:
    """The settings with the example's files and choices filled in."""
    if sum(map(bool, (settings.files or has_objects, settings.demo, settings.example))) > 1:
        flag = "--demo" if settings.demo else "--example"
        other = "--example" if settings.demo and settings.example else "files"
        raise SettingsError(f"Give either {other} or {flag}, not both.")
    unset = {name: v for name, v in defaults(settings).items() if not getattr(settings, name)}
    return settings.model_copy(update=unset)
