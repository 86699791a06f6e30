"""`regionseek`"""

import typer

from regionseek.cli import evaluate, service

app = typer.Typer(
    no_args_is_help=True, add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False
)
for command in (service.serve, service.worker, evaluate.evaluate):
    app.command()(command)
