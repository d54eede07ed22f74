"""One file a command: `NAME.py` with a function `command` is `punnet NAME`. See `cli.options.groups`."""
