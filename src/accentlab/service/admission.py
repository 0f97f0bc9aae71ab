"""Limits on the POST requests in progress: their number, their memory and the idle time of their uploads."""

import asyncio
import math
from typing import NamedTuple

from fastapi import HTTPException
from starlette.types import Message, Receive

from accentlab.service.limits import (
    FULL_UPLOADS,
    MAX_UPLOADS,
    MIN_UPLOAD_BYTES_PER_SECOND,
    SHUTDOWN_IDLE_SECONDS,
    SHUTDOWN_UPLOAD_SECONDS,
    Limits,
)


class ErrorResponse(NamedTuple):
    """The arguments of an `HTTPException`. A stored exception's traceback would keep the upload in memory."""

    status_code: int
    detail: str
    headers: dict[str, str]


BUSY = ErrorResponse(503, "The service is busy. Try again in a moment.", {"Retry-After": "2"})
SHUTTING_DOWN = ErrorResponse(503, "The service is shutting down. Try again in a moment.", BUSY.headers)
STALLED = ErrorResponse(
    408,
    f"The upload stalled, or was slower than {MIN_UPLOAD_BYTES_PER_SECOND} bytes a second.",
    {"Connection": "close"},
)


def _get_loop_time() -> float:
    return asyncio.get_running_loop().time()


class Admission:
    """Tracks the POST requests from their headers to their responses.

    Only a complete upload takes a slot in the queue. When incomplete ones exceed the limit on their number or on
    memory, the most stalled is evicted, so stalled uploads can't lock out a new one.
    """

    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self.uploads: set[UploadState] = set()
        self.idle_timeout_seconds = limits.upload_seconds
        self.shutdown_deadline = math.inf

    def admit_upload(self, upload: "UploadState", content_length: int) -> None:
        """Start tracking `upload`, or raise `HTTPException` if its declared size or the queue rules it out."""
        self._check_size(content_length)
        self._check_queue()
        incomplete_uploads = self._get_incomplete_uploads()
        if len(incomplete_uploads) >= MAX_UPLOADS:
            slowest = max(incomplete_uploads, key=lambda other: other.idle_seconds / (other.byte_count + 1))
            self._evict_upload(slowest, STALLED)
        self.uploads.add(upload)

    def release_upload(self, upload: "UploadState") -> None:
        """Stop counting `upload` towards the limits."""
        self.uploads.discard(upload)

    def check_chunk(self, upload: "UploadState", *, is_last: bool) -> None:
        """Apply the limits after `upload` has grown. This may evict any incomplete upload, including `upload`."""
        self._check_size(upload.byte_count)
        if is_last:
            self._check_queue()
        while sum(other.byte_count for other in self.uploads) > FULL_UPLOADS * self.limits.bytes:
            candidates = [other for other in self._get_incomplete_uploads() if other.byte_count]
            self._evict_upload(max(candidates, key=lambda other: other.idle_seconds * other.byte_count), BUSY)

    def begin_shutdown(self) -> None:
        """Shorten the idle timeout, and set a deadline for the uploads in progress."""
        self.idle_timeout_seconds = min(self.idle_timeout_seconds, SHUTDOWN_IDLE_SECONDS)
        self.shutdown_deadline = _get_loop_time() + SHUTDOWN_UPLOAD_SECONDS
        for upload in self.uploads:
            upload.reschedule_timeout()

    def _check_size(self, byte_count: int) -> None:
        if byte_count > self.limits.bytes:
            raise HTTPException(413, f"The upload is larger than the limit of {self.limits.megabytes:g} MB.")

    def _check_queue(self) -> None:
        if sum(upload.is_complete for upload in self.uploads) >= self.limits.workers + self.limits.waiting:
            raise HTTPException(*BUSY)

    def _get_incomplete_uploads(self) -> list["UploadState"]:
        return [upload for upload in self.uploads if not upload.is_complete]

    def _evict_upload(self, upload: "UploadState", error: ErrorResponse) -> None:
        self.release_upload(upload)
        upload.error = error
        upload.reschedule_timeout()


class UploadState:
    """The body of one request. Its bytes are counted as they arrive, since a chunked body declares no length."""

    def __init__(self, admission: Admission, receive: Receive) -> None:
        self._admission, self._receive = admission, receive
        self.byte_count = 0
        self.is_complete = False
        #: Set when the upload is evicted or times out.
        self.error: ErrorResponse | None = None
        #: Each byte advances this by `1 / MIN_UPLOAD_BYTES_PER_SECOND`, up to the present, so a trickle falls behind.
        self._idle_start_time = _get_loop_time()
        self._timeout: asyncio.Timeout | None = None

    @property
    def idle_seconds(self) -> float:
        """The time for which the upload has been stalled or behind the minimum rate."""
        return _get_loop_time() - self._idle_start_time

    @property
    def is_stalled(self) -> bool:
        """Whether the upload was ended for its idle time or by the shutdown deadline."""
        return self.error in (STALLED, SHUTTING_DOWN)

    def reschedule_timeout(self) -> None:
        """Apply a new `error`, or the admission's new timeouts, to a `receive` that is waiting."""
        if self._timeout and not self._timeout.expired():
            self._timeout.reschedule(self._get_deadline())

    async def receive(self) -> Message:
        """Return the next ASGI message, or raise `HTTPException` if the upload exceeds a limit."""
        if self.is_complete:
            return await self._receive()
        message = await self._receive_before_deadline()
        chunk_size, is_last = len(message.get("body", b"")), not message.get("more_body")
        self.byte_count += chunk_size
        self._idle_start_time = min(_get_loop_time(), self._idle_start_time + chunk_size / MIN_UPLOAD_BYTES_PER_SECOND)
        try:
            if message["type"] == "http.request":
                self._admission.check_chunk(self, is_last=is_last)
        finally:
            self.is_complete = is_last
        if self.error:
            raise HTTPException(*self.error)
        return message

    def _get_deadline(self) -> float:
        if self.error:
            return _get_loop_time()
        return min(self._idle_start_time + self._admission.idle_timeout_seconds, self._admission.shutdown_deadline)

    async def _receive_before_deadline(self) -> Message:
        try:
            async with asyncio.timeout_at(self._get_deadline()) as self._timeout:
                return await self._receive()
        except TimeoutError:
            if not self.error:
                self.error = STALLED if self._admission.shutdown_deadline == math.inf else SHUTTING_DOWN
            raise HTTPException(*self.error) from None
        finally:
            self._timeout = None
