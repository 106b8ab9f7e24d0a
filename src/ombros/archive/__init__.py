"""The archive of issued outlooks: filing them, what has changed, and how they turned out.

``ARCHIVE/1997-12/issue-1`` is the first issue from that origin. An archive only ever grows.
"""

from ombros.archive.changes import add_changes
from ombros.archive.filing import file, refuse_unusable
from ombros.archive.issue import Issue, issues

__all__ = ["Issue", "add_changes", "file", "issues", "refuse_unusable"]
