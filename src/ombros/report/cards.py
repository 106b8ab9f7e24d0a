"""The catalogue's statement of one outlook, laid out as a card."""

import numpy as np

from ombros.report.catalogue import Statement, Wording
from ombros.report.page import Card, Third, Verdict


def card(wording: Wording, statement: Statement) -> Card:
    """Its figure and sentences, a bar of its odds, and the answer to "Trust it?"."""
    language, odds = wording.language, statement.summary.odds
    bar = [
        Third(name, float(chance), language.percent(chance))
        for name, chance in zip(wording.thirds, odds, strict=True)
        if np.isfinite(odds).all()
    ]
    answer = None
    if trust := statement.trust:
        question = language.gettext("Trust it?")
        headline = f"{question} {trust.advice}"
        answer = Verdict(trust.tone, headline, f"{trust.reasons} {trust.evidence}".strip())
    return Card(statement.heading, statement.figure, statement.text, bar, answer)
