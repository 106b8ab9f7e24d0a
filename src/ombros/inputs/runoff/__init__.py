"""A small monthly runoff model with snow: its equations, its weather and its calibration."""
