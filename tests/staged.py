"""A real run with some numbers changed, to see what its report then says."""

import html
import re

from ombros.results import Results
from ombros.results.layout import ARRAYS
from ombros.verification.outlook import lean


def staged(run, station=slice(None), *, network=None, attrs=None, **arrays):
    """A copy with monthly arrays set at some stations, and columns of ``network`` in every row."""
    data = run.dataset.copy(deep=True).assign_attrs(attrs or {})
    for name, value in arrays.items():
        data[name].values[station] = (
            ARRAYS[name].flags.index(value) if type(value) is str else value
        )
    if "p_below" in arrays and "lean" not in arrays:
        odds = (data[name].values[:, :, -1] for name in ("p_below", "p_above"))
        data["lean"].values[:] = lean(*odds)
    tables = {name: run.table(name).copy() for name in ("stations", "network", "reliability")}
    tables["network"] = tables["network"].assign(**network or {})
    return Results(data, tables, {name: g for name, g in run.groups.items() if name != "months"})


def table_after(page, caption):
    """The rows of the first table after some words of a page, as dictionaries of text."""
    table = page.partition(caption)[2].partition("</table>")[0]
    headings, *rows = (
        [
            html.unescape(re.sub("<.*?>", "", cell))
            for cell in re.findall(r"<t[dh][ >].*?</t[dh]>", row)
        ]
        for row in re.findall("<tr>(.*?)</tr>", table)
    )
    return [dict(zip(headings, row, strict=True)) for row in rows]


def share(text):
    """A percentage of a page as a number."""
    return float(text.rstrip("%").replace("−", "-")) / 100
