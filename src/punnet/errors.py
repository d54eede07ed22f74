"""The errors that punnet raises on purpose."""


class PunnetError(Exception):
    """A mistake in the input or the options. The message names the cause and how to mend it.

    Messages put an option's Python name in backticks, as in `min_support` or `layout="table"`,
    so that the command line can respell it as a flag.
    """
