"""A typed client of the HTTP API. It loads no vision library."""

from regionseek.box import Box
from regionseek.client.client import Client
from regionseek.client.collection import Collection
from regionseek.client.errors import Denied, ServerFault, Unreachable
from regionseek.client.jobs import Obstructed
from regionseek.client.replies import (
    Comparison,
    Deleted,
    Guess,
    Hit,
    Image,
    Item,
    Job,
    Outcome,
    Stored,
    Summary,
    Tuning,
)
from regionseek.client.uploads import Upload
from regionseek.errors import Conflict, Invalid, NotFound, Problem, TooLarge, Unavailable

__all__ = [
    "Box",
    "Client",
    "Collection",
    "Comparison",
    "Conflict",
    "Deleted",
    "Denied",
    "Guess",
    "Hit",
    "Image",
    "Invalid",
    "Item",
    "Job",
    "NotFound",
    "Obstructed",
    "Outcome",
    "Problem",
    "ServerFault",
    "Stored",
    "Summary",
    "TooLarge",
    "Tuning",
    "Unavailable",
    "Unreachable",
    "Upload",
]
