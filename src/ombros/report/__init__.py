"""One offline HTML file, and its figures, from the results of a run."""

from ombros.report.build import headlines, notebook_summary, write
from ombros.report.outlook import summary_table, title

__all__ = ["headlines", "notebook_summary", "summary_table", "title", "write"]
