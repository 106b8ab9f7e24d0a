import pytest
from hypothesis import HealthCheck, settings

from ombros.report import figures

settings.register_profile(
    "quick",
    max_examples=25,
    deadline=None,
    derandomize=True,
    database=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("quick")


@pytest.fixture
def quick_pdfs(monkeypatch):
    """Embedding a TrueType font takes most of the time of a study's report."""
    monkeypatch.setitem(figures._STYLE, "pdf.fonttype", 3)
