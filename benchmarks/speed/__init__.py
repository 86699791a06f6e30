"""How fast the service is. `python -m benchmarks.speed --help` says how to find out."""

import os

from regionseek.cli.service import configured

UNTOUCHED_ENVIRONMENT = os.environ.copy()
configured()  # Before any library starts its threads, so that stages run here as they do in the service.
