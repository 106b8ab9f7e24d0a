"""The form's fields, and the settings that their values stand for."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from ombros.errors import SettingsError
from ombros.settings import APPLIES
from ombros.workflows.choices import COMPARED, METHOD_WORDS

Values = Mapping[str, list[str]]

# For each kind of work: the command that does it, its name, and what it gives.
KINDS = {
    "forecast": ("forecast", "Forecast", "The coming months, or seasons."),
    "compare": ("compare", "Compare methods", "Which does best here?"),
    "malaysia": ("study malaysia", "Malaysia study", "Repeat a published test of networks."),
    "iran": ("study iran", "Iran study", "Repeat a published test of four models."),
    "audit": ("audit", "Audit", "What common slips in testing would score."),
}
EXAMPLES = {"colorado": "Colorado example", "southern-africa": "Southern Africa example"}
_ROLES = {
    "station": "Station",
    "date": "Date",
    "year": "Year",
    "month": "Month",
    "day": "Day",
    "doy": "Day of year",
    "dekad": "Dekad",
    "pentad": "Pentad",
    "hour": "Hour",
    "value": "Value",
    "months": "January-December",
    "lat": "Latitude",
    "lon": "Longitude",
    "elevation": "Elevation",
}


@dataclass(frozen=True)
class Field:
    """One control, named after its setting.

    Attributes
    ----------
    control
        ``list`` is text with several items; ``lines`` has one item to a line; ``ticks`` is a choice
        of several.
    choices
        Each value with its words.
    needs
        An upload without which the field means nothing.
    """

    name: str
    label: str
    hint: str = ""
    control: Literal[
        "text", "heading", "list", "lines", "prose", "choice", "tick", "ticks", "file", "files"
    ] = "text"
    choices: Mapping[str, str] = field(default_factory=dict)
    needs: str = ""

    @property
    def setting(self) -> str:
        return "columns" if self.name.startswith("column_") else self.name

    @property
    def kinds(self) -> list[str]:
        """The kinds of work that it applies to."""
        if self.name == "methods":  # A study compares the methods of its paper.
            return ["compare"]
        return [kind for kind, (command, *_) in KINDS.items() if self.setting in APPLIES[command]]


def _choice(name: str, label: str, choices: Mapping[str, str], hint: str = "") -> Field:
    return Field(name, label, hint, "choice", choices)


_FOUND = {"": "Work it out"}
_UNITS = {
    "": "As the file says, or mm",
    "mm": "mm",
    "in": "inches",
    "cm": "cm",
    "m": "m",
    "tenths-mm": "tenths of a mm",
    "0.01 in": "hundredths of an inch",
    "mm/day": "mm a day",
    "in/day": "inches a day",
    "m/day": "m a day",
    "mm/hour": "mm an hour",
    "m/hour": "m an hour",
    "m3/s": "m³ a second",
    "F": "°F",
    "K": "kelvin",
    "mm/s": "mm a second",
}
_LANGUAGES = {
    "en": "English",
    "es": "Español",
    "pt": "Português",
    "fr": "Français",
    "ms": "Bahasa Melayu",
    "fa": "فارسی",
}
_DROUGHT_SCALES = {
    "": "3 months, and 12 if there is one",
    "1": "1 month",
    "3": "3 months: soil and crops",
    "6": "6 months",
    "12": "12 months: rivers and reservoirs",
}
_VOLUMES = {"": "No"} | {unit: unit for unit in ("hm3", "ML", "GL", "acre-feet", "m3")}
_KINDS_OF_VARIABLE = {
    "amount": "An amount, summed over months",
    "rate": "A rate, such as a flow",
    "level": "A level, such as a temperature",
}

GROUPS: dict[str, list[Field]] = {
    "rainfall": [
        Field(
            "files", "Rainfall", "CSV, Excel, NetCDF or an agency's file; daily or monthly", "files"
        )
    ],
    "companions": [
        Field("locations", "Locations", "A table of station, lat and lon, for maps", "file"),
        Field("boundary", "Outline", "A catchment or a country, as GeoJSON", "file"),
        Field("regions", "Regions", "GeoJSON, GeoPackage or shapefile", "files"),
        Field("weather", "Weather", "Rain gauges or a grid that feed a river", "files"),
        Field("basins", "Basins", "A table of river, gauge and weight, or polygons", "files"),
        Field("predictors", "Indices and fields", "Such as Niño 3.4, or sea temperature", "files"),
        Field("known_ahead", "Dynamical models", "Each one's past and present forecasts", "files"),
        Field("scenario", "Scenarios", "Series taken as known at every lead", "files"),
    ],
    "mending": [
        Field("rain_column", "Rain column", "Its heading, or its number from the left", "heading"),
        _choice("units", "Units", _UNITS, "For a file that states none"),
        Field("missing", "Gap codes", "Such as 999; NR", "list"),
        Field("start", "First month", "Ignore earlier ones: YYYY-MM"),
        Field("end", "Last month", "Ignore later ones: YYYY-MM"),
        Field(
            "exclude",
            "Leave out",
            "One to a line: a station, Galle:1990-05, or Galle:1990-05 to 1991-02",
            "lines",
        ),
    ],
    "columns": [
        *(
            Field(f"column_{role}", f"{word} column", "", "heading")
            for role, word in _ROLES.items()
        ),
        Field("wide", "Every column is a station", "", "tick"),
        Field("where", "Keep only rows with", "HEADING=VALUE, one to a line", "lines"),
        Field("sheet", "Sheets", "Read only these, one to a line", "lines"),
    ],
    "writing": [
        _choice(
            "date_order",
            "Date order",
            _FOUND | {"dmy": "day first", "mdy": "month first"},
            "In 01/02/2000",
        ),
        _choice(
            "decimal",
            "Decimal mark",
            _FOUND | {"point": "point", "comma": "comma"},
            "In 1,234 or 1.234",
        ),
        _choice(
            "water_year",
            "Water year",
            _FOUND | {"start": "named by its start", "end": "named by its end"},
            "For columns from October to September",
        ),
        Field("encoding", "Encoding", "If letters look wrong, such as cp1256"),
        Field("max_missing_days", "Days a month may lack", "0 to 10"),
        Field("split_totals", "Share out totals that cross a month's end", "", "tick"),
    ],
    "series": [
        Field("variable", "Column to forecast", "If not rain, such as flow", "heading"),
        _choice("variable_kind", "Kind of quantity", _FOUND | _KINDS_OF_VARIABLE, "Of that column"),
        _choice("volume", "Give a flow as a volume", _VOLUMES, "Summed over each month"),
        Field("inputs", "Other columns to learn from", "Such as humidity; wind", "list"),
        Field("delay", "Delays", "Months late, such as soi=1; dmi=2", "list", needs="predictors"),
        Field("domain", "Part of each field", "S,N,W,E in degrees", needs="predictors"),
        Field("region_name", "Field that names regions", "Such as NAME", needs="regions"),
    ],
    "outlook": [
        Field("season", "Seasons", "Optional: Feb-May, or several, as JFM, FMA, MAM"),
        _choice(
            "leads", "Months ahead", {str(n): str(n) for n in range(1, 13)}, "Each is forecast"
        ),
        Field("reference", "Reference period", "Optional, such as 1991-2020"),
        _choice("drought_scale", "Drought over", _DROUGHT_SCALES, "The window of the SPI or SSI"),
        _choice("method", "Method", METHOD_WORDS),
        Field("catchment", "Also forecast the mean over the outline", "", "tick", needs="boundary"),
        Field(
            "methods", "Methods to compare", "Climatology is always there", "ticks", METHOD_WORDS
        ),
    ],
    "bulletin": [
        _choice(
            "language", "Language", _LANGUAGES, "Of the summary and bulletin; model-translated"
        ),
        Field("logo", "Logo", "PNG or JPEG", "file"),
        Field("note", "Your own words", "Up to 600 characters", "prose"),
    ],
    "more": [
        Field("exceed", "Chance of more than", "Amounts in a month, such as 100; 200", "list"),
        Field("test_from", "First month scored", "YYYY-MM; by default the last 15 years"),
        Field("traces", "Traces", "How many sequences, for a runoff model"),
        Field("only", "Report only on", "Stations, one to a line; the rest still inform", "lines"),
        Field("no_borders", "Leave countries' borders off the maps", "", "tick"),
    ],
}
FIELDS = {part.name: part for group in GROUPS.values() for part in group}
UPLOADS = [name for name, part in FIELDS.items() if part.control in ("file", "files")]
NAMES = ["name", "kind", *(name for name in FIELDS if name not in UPLOADS)]
MONTHLY_ONLY = {"leads", "drought_scale", "traces", "max_missing_days", "split_totals"}
DEFAULTS: Values = {"methods": list(COMPARED), "leads": ["3"]}


def kind_of(values: Values) -> str:
    """The kind of work that is chosen."""
    return next((kind for kind in values.get("kind", ()) if kind in KINDS), "forecast")


def options_of(values: Values, files: Mapping[str, list[Path]], example: str) -> dict[str, Any]:
    """The settings that a form stands for, without those that its kind of work ignores."""
    kind, options = kind_of(values), dict[str, Any]()
    for name, part in FIELDS.items():
        if kind in part.kinds and is_offered(part, files, example):
            value = _chosen(part, files[name]) if name in UPLOADS else _typed(part, values)
            if value and part.setting == "columns":
                options.setdefault("columns", []).append(f"{name.removeprefix('column_')}={value}")
            elif value:
                options[name] = value
    if options.get("rain_column", "").isdecimal():
        options.setdefault("columns", []).append(f"rain={options.pop('rain_column')}")
    if example and not files["files"]:
        options |= {"demo": True} if example == "colorado" else {"example": example}
    return options


def is_offered(part: Field, files: Mapping[str, list[Path]], example: str) -> bool:
    """Whether the upload that a field needs is there, or comes with an example."""
    built_in = {"colorado": ("boundary", "predictors"), "southern-africa": ("predictors",)}
    return not part.needs or bool(files[part.needs]) or part.needs in built_in.get(example, ())


def _typed(part: Field, values: Values) -> Any:
    given = [text.replace("\r\n", "\n").strip() for text in values.get(part.name, ())]
    text = given[0] if given else ""
    if part.control == "ticks":
        return given
    if part.name == "exclude":
        return [item for line in text.split("\n") for item in _each_month(line.strip()) if item]
    if part.control in ("list", "lines"):
        # A comma with no space after it may be a decimal mark.
        items = re.split(r";|,\s" if part.control == "list" else "\n", text)
        return [item.strip() for item in items if item.strip()]
    return text


def _each_month(line: str) -> list[str]:
    """A line of exclusions, with any range of months spelled out.

    >>> _each_month("Galle:1999-12 to 2000-01")
    ['Galle:1999-12', 'Galle:2000-01']
    """
    found = re.fullmatch(r"(.+):\s*(\d{4})-(0[1-9]|1[0-2]) to (\d{4})-(0[1-9]|1[0-2])", line)
    if not found:
        return [line]
    first, last = (12 * int(found[year]) + int(found[year + 1]) - 1 for year in (2, 4))
    return [f"{found[1]}:{n // 12}-{n % 12 + 1:02d}" for n in range(first, last + 1)] or [line]


def _chosen(part: Field, paths: list[Path]) -> Path | list[Path] | None:
    if part.control == "files" and part.name not in ("regions", "basins"):
        return paths
    # A shapefile's other parts are found beside it.
    whole = [path for path in paths if path.suffix.lower() not in _SHAPEFILE_PARTS]
    if len(whole) > 1 or (paths and not whole):
        raise SettingsError(
            f"--{part.name} takes one file, or one shapefile with its parts, but has: "
            f"{', '.join(path.name for path in paths)}."
        )
    return whole[0] if whole else None


_SHAPEFILE_PARTS = {".dbf", ".shx", ".prj", ".cpg", ".sbn", ".sbx", ".qix", ".qmd", ".xml"}
