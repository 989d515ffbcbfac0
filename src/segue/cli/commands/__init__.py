"""One module per command, each with a Typer `app`. Heavy imports go inside the commands."""
