"""`/classify`"""

import time
from typing import Annotated, Any, Self

from fastapi import Request
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, Field, WithJsonSchema, model_validator

from regionseek.api import bodies, fields
from regionseek.api.routing import TheService, router
from regionseek.api.search import ANY_BODY, Pictured, since
from regionseek.ranking.classifiers import CLASSIFIERS
from regionseek.services import classifying
from regionseek.services.names import DEFAULT_COLLECTION

routes = router("classify")

Classifier = Annotated[str, WithJsonSchema({"type": "string", "enum": list(CLASSIFIERS)})]


class Unlabelled(Pictured):
    collection: fields.CollectionField = DEFAULT_COLLECTION
    field: fields.Label = Field(description="The metadata field that holds the labels.", examples=["kind"])
    classifier: Classifier = "svm"
    limit: int = Field(5, ge=1, le=classifying.MOST_LABELS, description="The most labels to return.")

    @model_validator(mode="after")
    def _has_one_picture(self) -> Self:
        if (self.image is None) == (self.image_id is None):
            raise ValueError("Send either image, a file, or image_id")
        return self


class Guess(BaseModel):
    label: str = Field(description="A value of the field, as text.", examples=["beach"])
    score: float = Field(description="From 0 to 1. The scores of all labels sum to 1.", examples=[0.94])


class Classification(BaseModel):
    labels: list[Guess] = Field(description="Best first.")
    examples: int = Field(description="How many the classifier learned from.", examples=[800])
    took_ms: float = Field(examples=[31.4])


@routes.post("/classify", openapi_extra=bodies.documented(Unlabelled, *ANY_BODY))
async def classify_picture(request: Request, service: TheService) -> Classification:
    """Labels for a picture, or a box on it, learned from the collection's other images."""
    async with bodies.reading(request, Unlabelled, "max_file_bytes") as body:
        started = time.perf_counter()
        given: dict[str, Any] = dict(body) | body.picture()
    found = await run_in_threadpool(classifying.classify, service, classifying.Classify(**given))
    labels = [Guess(**vars(each)) for each in found.labels]
    return Classification(labels=labels, examples=found.examples, took_ms=since(started))
