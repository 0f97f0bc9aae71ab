"""The routes."""

import asyncio
import io
import json
from collections.abc import Callable, Coroutine
from typing import Any

import soundfile
from fastapi import Depends, FastAPI, HTTPException, Request
from fastapi.middleware.cors import CORSMiddleware
from fastapi.responses import HTMLResponse, Response
from fastapi.security import HTTPBearer
from starlette.requests import ClientDisconnect

from accentlab import __version__
from accentlab.audio import espeak
from accentlab.audio.clip import RATE, Clip
from accentlab.audio.decoding import decode
from accentlab.errors import InputError
from accentlab.models.model import Model
from accentlab.report.assessment import assessment_fragment
from accentlab.scoring.scorer import Scorer
from accentlab.service import schema
from accentlab.service.access import Access
from accentlab.service.admission import Admission
from accentlab.service.door import Door
from accentlab.service.forms import FIELDS, Upload, read_upload
from accentlab.service.limits import LONG_SECONDS, Limits
from accentlab.service.practice import practice_page
from accentlab.service.workers import Workers

SCORE_FIELDS, PREDICT_FIELDS = list(FIELDS), ["audio", "text"]
_WARM_UP = "Please call Stella, and ask her to bring these things."
#: Responses hold texts and recordings, so neither a cache nor nginx's response buffer may write them to disk.
_NO_STORAGE_HEADERS = {"Cache-Control": "no-store", "X-Accel-Buffering": "no"}


def _json(content: object, status: int = 200) -> Response:
    """As the commands print it. Escaping to ASCII also lets out text that isn't valid Unicode."""
    return Response(json.dumps(content), status, _NO_STORAGE_HEADERS, "application/json")


async def _wait_for_disconnect(request: Request) -> None:
    """Return when the client disconnects.

    `Request.is_disconnected` can miss that: uvicorn stops reading the socket after a large body until the next receive.
    """
    while (await request.receive())["type"] != "http.disconnect":
        pass


async def _run_until_disconnect(request: Request, work: Coroutine[Any, Any, Response]) -> Response:
    """Await `work`. If the client disconnects first, cancel it and raise `ClientDisconnect`."""
    work_task = asyncio.create_task(work)
    tasks = [work_task, asyncio.create_task(_wait_for_disconnect(request))]
    try:
        await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.wait(tasks)
    if work_task.cancelled():
        raise ClientDisconnect
    return work_task.result()


class Service:
    """The work behind the routes."""

    def __init__(self, scorer: Scorer, model: Model | None, limits: Limits) -> None:
        self.scorer, self.model, self.limits = scorer, model, limits
        self.language = scorer.evidence.measures.alignment.tokens.name
        self.workers = Workers(limits.workers)

    def warm_up(self) -> None:
        """Do a request's work once, which loads the networks and compiles the loops."""
        soundfile.write(file := io.BytesIO(), espeak.synthesise(_WARM_UP), RATE, format="MP3")
        upload = Upload("warm-up", file.getvalue(), {"text": _WARM_UP})
        clip = upload.clip(Limits(), self.language)
        self.draw(upload, clip)
        if self.model:
            self.predict(upload, clip)

    def _assess(self, upload: Upload, clip: Clip) -> Any:
        return self.scorer.score(clip, pronunciations=upload.pronunciations(), strictness=upload.strictness())

    def score(self, upload: Upload, clip: Clip) -> Response:
        """The assessment as JSON."""
        return _json({"path": upload.name, **self._assess(upload, clip)})

    def draw(self, upload: Upload, clip: Clip) -> Response:
        """The assessment as a part of the practice page."""
        fragment = assessment_fragment(decode(clip.source), self._assess(upload, clip))
        return HTMLResponse(fragment, headers=_NO_STORAGE_HEADERS | {"Content-Security-Policy": "sandbox"})

    def predict(self, upload: Upload, clip: Clip) -> Response:
        """The prediction as JSON."""
        assert self.model
        return _json({"path": upload.name, **self.model.predict(clip).row()})

    async def _process_upload(self, upload: Upload, job: Callable[[Upload, Clip], Response]) -> Response:
        clip = await self.workers.check(lambda: upload.clip(self.limits, self.language))
        return await self.workers.run(lambda: job(upload, clip), large=clip.duration > LONG_SECONDS)

    async def answer(self, request: Request, names: list[str], job: Callable[[Upload, Clip], Response]) -> Response:
        """Read the fields in `names`, check them, and give them to `job` when its turn comes."""
        try:
            upload = await read_upload(request, names, self.limits)
            return await _run_until_disconnect(request, self._process_upload(upload, job))
        except InputError as error:
            return _json({"detail": str(error)}, 422)
        except ClientDisconnect:
            return Response(status_code=499)  # Only the log sees this.


def create_app(
    scorer: Scorer, model: Model | None = None, *, access: Access | None = None, limits: Limits | None = None
) -> FastAPI:
    """The ASGI application, with its models loaded and warm."""
    access, limits = access or Access(), limits or Limits()
    service = Service(scorer, model, limits)
    service.warm_up()
    page, page_headers = practice_page(limits, access)

    app = FastAPI(
        title="accentlab",
        summary="Pronunciation scores, and a trained model's predictions, for a recording.",
        version=__version__,
        # The usual viewers load their code from other sites.
        docs_url=None,
        redoc_url=None,
        # Whole addresses would be wrong behind a reverse proxy.
        servers=[{"url": "."}],
        redirect_slashes=False,
    )
    app.state.admission = Admission(limits)
    app.add_middleware(Door, access=access, admission=app.state.admission)
    app.add_middleware(
        CORSMiddleware,
        allow_origins=access.origins,
        allow_methods=["GET", "POST"],
        allow_headers=["Authorization"],
        allow_private_network=True,
        expose_headers=["Retry-After"],
    )
    # The door checks the token before any body is read. This only declares it.
    declared = [Depends(HTTPBearer(auto_error=False))] if access.needs_token else []

    def operation(answer: type, names: list[str]) -> dict[str, Any]:
        return schema.operation(answer, names, limits, token=access.needs_token) | {"dependencies": declared}

    @app.get("/", response_class=HTMLResponse, operation_id="practise")
    async def practise() -> HTMLResponse:
        """A page on which to record a sentence and see its scores."""
        return HTMLResponse(page, headers=page_headers)

    @app.get("/health", operation_id="health")
    async def health() -> dict[str, str]:
        """Answers once the models are loaded and warm."""
        return {"status": "ready", "version": __version__}

    @app.post("/score", operation_id="score", **operation(schema.Scores, SCORE_FIELDS))
    async def score(request: Request) -> Response:
        """Score the pronunciation of a recording. Without `text`, it is transcribed first."""
        job = service.draw if request.headers.get("accept") == "text/html" else service.score
        return await service.answer(request, SCORE_FIELDS, job)

    @app.post(
        "/predict", operation_id="predict", include_in_schema=bool(model), **operation(schema.Predicted, PREDICT_FIELDS)
    )
    async def predict(request: Request) -> Response:
        """What the model that the service was started with makes of a recording."""
        if not model:
            raise HTTPException(404, "This service has no model to predict with. Start it with --model.")
        return await service.answer(request, PREDICT_FIELDS, service.predict)

    return app
