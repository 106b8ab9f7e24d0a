"""The forward walk, whose last step is the forecast, and its verification."""
