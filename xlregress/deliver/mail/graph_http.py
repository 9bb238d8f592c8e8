"""Requests to Microsoft Graph: its throttling, its errors, and what each means for the message."""

import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from http import HTTPStatus
from http.client import HTTPException, HTTPResponse
from urllib.error import URLError
from urllib.request import HTTPSHandler, OpenerDirector, ProxyHandler, Request, UnknownHandler

import orjson

from xlregress.deliver.mail.errors import FateUnknownError, NoServiceError, NotSentError
from xlregress.deliver.mail.settings import TIMEOUT_SECONDS
from xlregress.render.printable import printable

_MOST_ATTEMPTS = 6
_LONGEST_WAIT_SECONDS = 300
_FOR_ANY_MESSAGE = (401, 403, 404, 429, 503)
_ADVICE = {
    401: "Check XLREGRESS_GRAPH_TENANT and the application's permissions.",
    403: "The application needs Mail.Send for this mailbox, and Mail.ReadWrite for large messages.",
    404: "Check that XLREGRESS_MAIL_FROM is a mailbox in this tenant.",
    413: "Send it without the rows, or with a smaller logo.",
    429: "Try again later.",
}


@dataclass(frozen=True)
class Mailbox:
    url: str
    token: str = field(repr=False)

    def call(
        self, method: str, path: str, body: bytes | Mapping[str, object] = b"", sends: bool = False
    ) -> bytes:
        """A body of bytes is MIME in base64; a mapping goes as JSON."""
        headers = {
            "Authorization": f"Bearer {self.token}",
            "Content-Type": "text/plain" if isinstance(body, bytes) else "application/json",
        }
        content = body if isinstance(body, bytes) else orjson.dumps(body)
        return request(method, f"{self.url}/{path}", headers, content, sends)

    def ask(self, path: str, body: bytes | Mapping[str, object], key: str) -> str:
        """Post, and return one value of the answer."""
        if not (value := _parsed(self.call("POST", path, body)).get(key)):
            raise NotSentError(f'Microsoft Graph answered without "{key}". Try again later.')
        return str(value)


def request(
    method: str, url: str, headers: dict[str, str], body: bytes, sends: bool = False
) -> bytes:
    """`sends` marks the request that sends the message. It is repeated only when turned away."""
    failure = FateUnknownError if sends else NotSentError
    attempt = 0
    while True:
        try:
            response, answer = _exchange(Request(url, body, headers, method=method))
        except URLError as error:
            # urllib wraps only what goes wrong before the whole request has left.
            raise NoServiceError(
                f"Microsoft Graph could not be reached ({error.reason})."
            ) from None
        except (OSError, HTTPException) as error:
            raise failure(
                f"the connection was lost before Microsoft Graph answered ({error})."
            ) from None
        if response.status < HTTPStatus.MULTIPLE_CHOICES:
            return answer
        attempt += 1
        wait = _wait_asked(response, attempt)
        if wait is None and response.status >= HTTPStatus.INTERNAL_SERVER_ERROR:
            raise failure(_explained(response.status, answer))
        if wait is None or wait > _LONGEST_WAIT_SECONDS or attempt == _MOST_ATTEMPTS:
            refusal = NoServiceError if response.status in _FOR_ANY_MESSAGE else NotSentError
            raise refusal(_explained(response.status, answer))
        time.sleep(wait)


def _exchange(outgoing: Request) -> tuple[HTTPResponse, bytes]:
    # No handler for redirects, which would pass the token on, nor for plain HTTP.
    opener = OpenerDirector()
    for handler in (ProxyHandler(), HTTPSHandler(), UnknownHandler()):
        opener.add_handler(handler)
    with opener.open(outgoing, timeout=TIMEOUT_SECONDS) as response:
        return response, response.read()


def _wait_asked(response: HTTPResponse, attempt: int) -> float | None:
    """Seconds until a throttled request may be repeated; None where it was not throttled."""
    asked = response.headers.get("Retry-After", "")
    busy = response.status == HTTPStatus.SERVICE_UNAVAILABLE and asked
    if response.status != HTTPStatus.TOO_MANY_REQUESTS and not busy:
        return None
    return float(asked) if asked.replace(".", "", 1).isdecimal() else 2.0**attempt


def _explained(status: int, answer: bytes) -> str:
    error = _parsed(answer).get("error")
    cause = f" ({error.get('code')}: {error.get('message')})" if isinstance(error, dict) else ""
    text = f"Microsoft Graph answered {status}{cause}. {_ADVICE.get(status, '')}"
    return printable(" ".join(text.split()))


def _parsed(answer: bytes) -> dict[str, object]:
    """A gateway on the way may answer with a page rather than JSON."""
    try:
        parsed = orjson.loads(answer)
    except orjson.JSONDecodeError:
        return {}
    return parsed if isinstance(parsed, dict) else {}
