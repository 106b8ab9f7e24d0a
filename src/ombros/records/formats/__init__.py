"""Agency formats, recognised by content. Each module offers ``recognise`` and ``read``."""

from ombros.records.formats import (
    bom,
    climate_explorer,
    cpt,
    dwd,
    ghcn_daily,
    ghcn_monthly,
    indices,
    met_office,
    noaa_csv,
    power,
)
from ombros.records.readings import Contents
from ombros.records.source import Source
from ombros.records.table import Table
from ombros.settings import Settings

AGENCIES = (ghcn_daily, ghcn_monthly, noaa_csv, met_office, bom, dwd, power, cpt, climate_explorer)


def read_agency(source: Source, settings: Settings) -> Contents | None:
    """The contents of a file in an agency's format, or None for any other."""
    for agency in () if source.is_workbook else AGENCIES:
        if agency.recognise(source):
            return agency.read(source, settings)
    return None


def index_table(source: Source) -> Table | None:
    """The table of a climate index in a publisher's own layout, or None for any other."""
    if source.is_workbook:
        return None
    if climate_explorer.recognise(source):
        return climate_explorer.table(source)
    return indices.psl(source) or indices.oni(source)
