"""What the name of a monthly series says about how it behaves."""

import re
from dataclasses import dataclass

_AMOUNTS = re.compile(
    r"^(rain|q|pet)$|runoff|flow|discharge|caudal|vazao|debit|abfluss|evap|snow", re.IGNORECASE
)
_SIGNED = re.compile(r"temp|^t_?(min|max|mean|avg)|level|head|anom|index|net", re.IGNORECASE)


@dataclass(frozen=True)
class Variable:
    """The series that is forecast."""

    name: str = "rain"
    units: str = "mm"

    @property
    def is_rain(self) -> bool:
        return self.name == "rain"

    @property
    def is_signed(self) -> bool:
        """Whether zero is an arbitrary mark, as for temperature or a water level."""
        return bool(_SIGNED.search(self.name))

    @property
    def is_amount(self) -> bool:
        """Whether it is skewed and never negative, so that errors grow with the forecast."""
        return bool(_AMOUNTS.search(self.name)) and not self.is_signed

    @property
    def title(self) -> str:
        return {"rain": "Rainfall", "temp": "Temperature"}.get(self.name, self.name)

    @property
    def axis_label(self) -> str:
        return self.with_units(self.title)

    def with_units(self, label: str) -> str:
        return f"{label} ({self.units})" if self.units else label
