"""What the report says of the traces."""

from ombros import months
from ombros.formatting import percent
from ombros.report.page import Section
from ombros.results.issued import Issued


def section(issued: Issued) -> Section | None:
    """How far the months had to move to add up to the first season, if they were matched to it."""
    if "trace_moves" not in issued.run.table_names:
        return None
    moves = issued.run.table("trace_moves").dropna(subset="share_of_range")
    if moves.empty:
        return None
    shares, most = moves["share_of_range"], moves.loc[moves["share_of_range"].idxmax()]
    moved = "no month had to move from its own forecast"
    if round(shares.max(), 2):
        moved = (
            f"a month's values moved from its own forecast by {percent(shares.mean())} of its 80% "
            f"range on average, and by {percent(shares.max())} at most "
            f"({most['station']}, {months.spoken(months.parse(most['target']))})"
        )
    text = f"For the traces to match the outlook for {issued.headline.name}, {moved}."
    return Section("Traces", [text])
