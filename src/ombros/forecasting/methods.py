"""The methods that a user can name, each a blend of members."""

import difflib
from dataclasses import dataclass

from ombros.errors import SettingsError
from ombros.optimize import OPTIMIZERS
from ombros.variables import Variable

CLIMATOLOGY, SMOOTH = "climatology", "climatology-smooth"
LEVEL, PERSISTENCE = "level", "persistence"
EEMD_SUFFIX = "+eemd"
_SEARCHES = [name for name in OPTIMIZERS if name != "random"]
HYBRIDS = tuple(f"{network}-{search}" for network in ("mlp", "rbf") for search in _SEARCHES)
FITTED = ("linear", "m5", "mars", "mlp-lm", *HYBRIDS, *(f"svr-{search}" for search in _SEARCHES))
METHODS = ("auto", CLIMATOLOGY, SMOOTH, PERSISTENCE, *FITTED)
COMPARED = ("auto", "linear", PERSISTENCE, *HYBRIDS)


@dataclass(frozen=True)
class Method:
    """A name, and the weight that each member has before any errors are known.

    Plain climatology has no members: it is the reference, and is never calibrated.
    """

    name: str
    prior: dict[str, float]


def method_named(text: str, variable: Variable) -> Method:
    """The method for a name such as ``auto`` or ``mlp-hgso+eemd``."""
    name = text.strip().lower()
    model = name.removesuffix(EEMD_SUFFIX)
    if name == CLIMATOLOGY:
        return Method(name, {})
    if name in (SMOOTH, PERSISTENCE):
        return Method(name, {name: 1.0})
    if name == "auto":
        lasting = {} if variable.is_rain else {PERSISTENCE: 0.0}
        return Method(name, {SMOOTH: 0.0, LEVEL: 0.05, "linear": 0.6, "mlp-hgso": 0.35} | lasting)
    if model in FITTED:
        # Models without a penalty of their own start with half the trust.
        trust = 0.5 if model.startswith(("m5", "mars", "svr")) else 0.95
        return Method(name, {SMOOTH: 0.0, LEVEL: 1 - trust, name: trust})
    close = difflib.get_close_matches(model, METHODS, n=1) if model not in METHODS else []
    raise SettingsError(
        f"Unknown method '{text}'. {f'Did you mean {close[0]}? ' if close else ''}"
        f"Choose from: {', '.join(METHODS)}. Those from linear on also take {EEMD_SUFFIX}."
    )
