"""Whole jobs, as the command line, the web page and Python all run them."""
