"""Made-up basins, whose flow comes from a plain twin of the runoff model."""

import numpy as np
import pandas as pd
from made_up import dates

# Soil size, routing size, slow share, slow rate, snow limit, melt rate and evaporation factor.
SNOWY = np.array([300.0, 60, 0.3, 0.1, 1, 40, 1])


def weather(years, seed=0):
    """(month, 3) rain, temperature and potential evaporation in a climate with cold winters."""
    rng, month = np.random.default_rng(seed), np.arange(12 * years)
    temperature = 4 - 12 * np.cos(month * np.pi / 6) + rng.normal(0, 1.5, len(month))
    demand = 4 * np.maximum(temperature + 5, 0)
    return np.column_stack([rng.gamma(3, 28, len(month)), temperature, demand])


def balance(parameters, weather, stores):
    """Each month's flow, evaporation and four stores, straight from the published equations."""
    size, routing_size, slow_share, slow_rate, snow_limit, melt_rate, factor = parameters
    snow, soil, routing, slow = stores
    rows = []
    for rain, temperature, demand in weather:
        warmth = temperature - snow_limit + 5
        liquid = np.clip(warmth / 10, 0, 1)
        snow += (1 - liquid) * rain
        melt = min(melt_rate * liquid * warmth, snow)
        snow, water = snow - melt, liquid * rain + melt
        phi, psi = np.tanh(water / size), np.tanh(factor * demand / size)
        s1 = (soil + size * phi) / (1 + phi * soil / size)
        s2 = s1 * (1 - psi) / (1 + psi * (1 - s1 / size))
        s3 = s2 / (1 + (s2 / size) ** 3) ** (1 / 3)
        runoff, soil = (water + soil - s1) + (s2 - s3), s3
        routing, slow = routing + (1 - slow_share) * runoff, slow + slow_share * runoff
        quick, base = routing**2 / (routing + routing_size), slow_rate * slow
        routing, slow = routing - quick, slow - base
        rows.append((quick + base, s1 - s2, snow, soil, routing, slow))
    return np.array(rows)


def river(name="Aare", years=24, seed=0, noise=0.1):
    """A snow-fed river in m3/s, with its rain and temperature."""
    forcing = weather(years, seed)
    flow = balance(SNOWY, forcing, (0, 150, 20, 80))[:, 0]
    flow *= 3 * np.random.default_rng(seed + 50).lognormal(0, noise, len(flow))
    columns = {"flow": flow, "rain": forcing[:, 0], "temp": forcing[:, 1]}
    return pd.DataFrame({"station": name, "date": dates(years), **columns}).round(2)
