"""What every request passes before its route: the rules of access, the limits on bytes and waiting, and the log."""

import asyncio
import logging
import time
import traceback
from contextlib import suppress

from fastapi import HTTPException
from fastapi.responses import JSONResponse
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from accentlab.service.access import Access
from accentlab.service.admission import Admission, UploadState

log = logging.getLogger("accentlab.service")
#: The paths that the log may name. Any other could hold a caller's text.
ROUTES = ("/", "/score", "/predict", "/openapi.json")
#: How long the rest of a refused upload is read and dropped.
LINGER_SECONDS = 5


class Door:
    """ASGI middleware that applies `access` to every request, and `admission` to every POST."""

    def __init__(self, app: ASGIApp, access: Access, admission: Admission) -> None:
        self.app, self.access, self.admission = app, access, admission

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        upload = UploadState(self.admission, receive)
        visit, headers, start = _Visit(upload, receive, send), Headers(scope=scope), time.perf_counter()
        try:
            self.access.check_forwarding(scope)
            self.access.check_host(headers)
            if scope["method"] == "POST":
                self.access.check_origin(headers)
                self.access.check_token(headers)
                self.admission.admit_upload(upload, int(headers.get("content-length", 0)))
            await self.app(scope, upload.receive, visit.send)
        except HTTPException as error:
            await JSONResponse({"detail": error.detail}, error.status_code, error.headers)(scope, receive, visit.send)
        except Exception as error:  # noqa: BLE001
            # Its message may quote the caller's text, so the log gets only its kind and place.
            log.error("%s, at:\n%s", type(error).__name__, "".join(traceback.format_tb(error.__traceback__)))
            if not visit.status:
                fault = {"detail": "The service failed on this request. Its log says where."}
                await JSONResponse(fault, 500)(scope, receive, visit.send)
        finally:
            self.admission.release_upload(upload)
            if scope["path"] in ROUTES:
                log.info("%s %d %.0f ms", scope["path"], visit.status, 1000 * (time.perf_counter() - start))
        await visit.finish_response()


class _Visit:
    """One request's response. A refusal stays open while the client is still sending the body.

    Many clients read nothing until they have sent all, and would see a closed connection for the answer.
    """

    def __init__(self, upload: UploadState, receive: Receive, send: Send) -> None:
        self.upload, self._receive, self._send = upload, receive, send
        self.status, self._is_end_deferred = 0, False

    async def send(self, message: Message) -> None:
        if message["type"] == "http.response.start":
            self.status = message["status"]
        elif self.status >= 400 and not (self.upload.is_complete or self.upload.is_stalled or message.get("more_body")):
            self._is_end_deferred = True
            message = {**message, "more_body": True}
        await self._send(message)

    async def finish_response(self) -> None:
        """Discard the rest of a refused body, and end the response. Call it after the route has freed its buffers."""
        if not self._is_end_deferred:
            return
        with suppress(TimeoutError):
            async with asyncio.timeout(LINGER_SECONDS):
                while (await self._receive()).get("more_body"):
                    pass
        await self._send({"type": "http.response.body"})
