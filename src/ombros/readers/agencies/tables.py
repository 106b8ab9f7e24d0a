"""The table in an agency's delimited file."""

from ombros.readers.options import ReadOptions
from ombros.readers.source import Source
from ombros.readers.tables import choices
from ombros.readers.tables.header import with_header
from ombros.readers.tables.sheets import text_sheet
from ombros.readers.tables.table import Table


def table_of(source: Source, options: ReadOptions, heading: str = "") -> Table:
    """The rows that ``--where`` keeps, under the header, which may be known by one heading."""
    raw = text_sheet(source)
    if heading:
        return choices.where(with_header(raw, lambda row: heading in map(str.upper, row)), options)
    return choices.where(with_header(raw), options)
