"""Sends requests to a server, and turns its problem documents into exceptions."""

from __future__ import annotations

import json
import re
import time
from collections.abc import Generator, Iterator, Mapping
from http.client import HTTPException, HTTPResponse
from typing import Any, cast
from urllib.error import HTTPError, URLError
from urllib.parse import urlsplit
from urllib.request import HTTPRedirectHandler, Request, build_opener

from taorun._errors import CredentialError, InputError, NotFoundError, PlatformError, TaorunError
from taorun._transport import NOTICES

_SILENCE_SECONDS = 300
_TRIES_WHEN_THROTTLED = 5
_NEXT_PAGE = re.compile(r'<(/[^>]*)>; rel="next"')


class UnreachableError(PlatformError):
    """The server, or something behind it, gave no answer. The same request may succeed later."""


_ERRORS: Mapping[int, type[TaorunError]] = {
    400: InputError,
    401: CredentialError,
    403: CredentialError,
    404: NotFoundError,
    409: PlatformError,
    413: InputError,
    422: InputError,
    429: UnreachableError,
    502: UnreachableError,
    503: UnreachableError,
    504: UnreachableError,
}


class _NoRedirects(HTTPRedirectHandler):
    """urllib would send the token and the keys to wherever a redirect points."""

    def redirect_request(self, *arguments: object, **keywords: object) -> None:
        return None


class Http:
    def __init__(self, url: str, headers: Mapping[str, str]) -> None:
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or not parts.netloc or "@" in url or parts.query or parts.fragment:
            raise InputError("url: must be like https://HOST or http://HOST:PORT, with no login or query in it")
        for name, value in headers.items():
            # http.client would refuse such a value too, but would quote it in its error.
            if not (value.isascii() and value.isprintable()):
                raise InputError(f"The value for the {name} header has a character that is not printable ASCII")
        self._url = url.rstrip("/")
        self._headers = headers
        self._opener = build_opener(_NoRedirects)

    def json(self, method: str, path: str, body: bytes | None = None, media_type: str = "application/json") -> Any:
        return self._decode(self._open(Request(self._url + path, body, {"Content-Type": media_type}, method=method)))

    def pages(self, path: str) -> Iterator[Any]:
        """Yields the entries of every page."""
        while path:
            response = self._open(Request(self._url + path))
            link = _NEXT_PAGE.search(response.headers.get("Link", ""))
            path = link[1] if link else ""
            yield from self._decode(response)

    def stream(self, path: str, endless: bool = False) -> Generator[bytes, None, None]:
        """Yields the body as it arrives. An ``endless`` one may stay silent for any time."""
        yield from self._body(self._open(Request(self._url + path), None if endless else _SILENCE_SECONDS))

    def _open(self, request: Request, timeout: float | None = _SILENCE_SECONDS) -> HTTPResponse:
        for name, value in self._headers.items():
            request.add_header(name, value)
        tries = 1
        while True:
            try:
                response = cast(HTTPResponse, self._opener.open(request, timeout=timeout))
            except HTTPError as refusal:
                with refusal:
                    pause = refusal.headers.get("Retry-After", "")
                    if refusal.code != 429 or not pause.isdigit() or tries == _TRIES_WHEN_THROTTLED:
                        raise self._error(refusal) from None
                tries += 1
                time.sleep(int(pause))
            except (OSError, HTTPException) as error:
                reason = error.reason if isinstance(error, URLError) else error
                raise UnreachableError(f"Could not reach {self._url}: {reason}") from None
            else:
                for notice in response.headers.get_all("Taorun-Notice", []):
                    NOTICES.warning("taorun: %s", notice)
                return response

    def _body(self, response: HTTPResponse) -> Iterator[bytes]:
        broke_off = UnreachableError(f"The reply of {self._url} broke off, so it is not complete")
        with response:
            try:
                # Unlike readline, read1 reports a chunked reply that was cut.
                while chunk := response.read1(1 << 20):
                    yield chunk
            except (OSError, HTTPException):
                raise broke_off from None
            if response.length:
                raise broke_off

    def _decode(self, response: HTTPResponse) -> Any:
        try:
            return json.loads(b"".join(self._body(response)))
        except ValueError:
            raise PlatformError(f"{self._url} did not answer with JSON. Is it a taorun server?") from None

    def _error(self, refusal: HTTPError) -> TaorunError:
        kind = _ERRORS.get(refusal.code, TaorunError)
        try:
            problem = json.load(refusal)
            detail = problem["detail"]
        except (ValueError, LookupError, TypeError, OSError, HTTPException):
            kind = PlatformError if kind is NotFoundError else kind
            return kind(f"{self._url} answered {refusal.code} {refusal.reason}")
        # A 403 that names keys is a refusal of the job, which the command reports as bad input.
        return (InputError if problem.get("errors") else kind)(detail)
