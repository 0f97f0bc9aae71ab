"""What OpenAPI says of the routes' forms and answers."""

from typing import Any, NotRequired

from typing_extensions import TypedDict

from accentlab.scoring.assessment import Assessment
from accentlab.service.forms import FIELDS
from accentlab.service.limits import Limits


class Scores(Assessment):
    """What `accentlab score --json` prints. `path` is the upload's file name."""

    path: str


class Predicted(TypedDict):
    """A row of `accentlab predict`. A model of classes adds `p_CLASS`, the probability of each."""

    path: str
    prediction: str | float
    unfamiliar: NotRequired[bool | None]


class Refusal(TypedDict):
    """Why a request wasn't served, in words for its sender."""

    detail: str


def operation(answer: type, names: list[str], limits: Limits, *, token: bool) -> dict[str, Any]:
    """FastAPI's arguments for a route that takes the fields in `names`, and gives an `answer`."""
    refusals = {
        400: "The form is malformed.",
        **({401: "The token is missing or wrong."} if token else {}),
        403: "The request comes from a site that isn't listed, or through a proxy while the service has no token.",
        408: "The upload stalled.",
        413: f"The body is over {limits.megabytes:g} MB.",
        415: "The body isn't multipart/form-data.",
        422: f"A field can't be used, or is over {limits.seconds:g} seconds or {limits.words} words.",
        503: "The service is busy or shutting down. Try again after `Retry-After` seconds.",
    }
    form = {
        "type": "object",
        "properties": {name: FIELDS[name] for name in names},
        "required": ["audio"],
        "additionalProperties": False,
    }
    return {
        "responses": {
            200: {"model": answer, "description": answer.__doc__},
            **{status: {"model": Refusal, "description": cause} for status, cause in refusals.items()},
        },
        "openapi_extra": {"requestBody": {"required": True, "content": {"multipart/form-data": {"schema": form}}}},
    }
