"""A finished run, and the Python twins of the commands, which give one."""
