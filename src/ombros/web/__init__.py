"""The local page. It calls the same workflows as the command line."""
