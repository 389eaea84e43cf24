"""A client for OpenAI's chat API, which Ollama, llama.cpp and many others also speak."""

import json
import time
from typing import Any, NamedTuple

import httpcore2

from antmap.common.errors import AntmapError, UsageError
from antmap.common.limits import ANSWER_SECONDS
from antmap.crawl import fetch
from antmap.crawl.addresses import endpoint, request_target
from antmap.crawl.guard import Refused, system_resolver
from antmap.crawl.headers import USER_AGENT
from antmap.crawl.hosts import retry_after
from antmap.naming.answers import Unusable, one_line
from antmap.naming.chat_address import KEY_VARIABLE, ChatAddress

_TEMPERATURE = 0.2  # steadier names than the servers' defaults give; at 0, reasoning models tend to loop
_CONNECT_SECONDS = 10  # only the answer is slow
_LONGEST_TIMEOUT = 86_400  # a socket takes no endless one
_LARGEST_REPLY = 1 << 20  # bytes; ample for long reasoning
_TRIES = 3
_FIRST_WAIT = 1.0  # seconds, and twice that before the third try
_LONGEST_WAIT = 60  # rate limits are mostly by the minute
_MAY_PASS = (408, 429, 500, 502, 503, 504, 529)
_MESSAGE_CHARACTERS = 200  # of a server's own explanation


class Unavailable(AntmapError):
    """No further request would fare better."""


class _Reply(NamedTuple):
    status: int
    body: Any  # None unless it is JSON
    wait: float  # the seconds that Retry-After asks for


class _Network(httpcore2.SyncBackend):
    def connect_tcp(self, host: str, port: int, *_: Any, **__: Any) -> httpcore2.NetworkStream:
        return super().connect_tcp(host, port, min(fetch.time_left(), _CONNECT_SECONDS))


class ChatModel:
    """A model on a server that speaks OpenAI's chat API. Called with a prompt, it returns the answer.

    The key is read from ANTMAP_LLM_KEY, or for OpenAI's own server from OPENAI_API_KEY. `timeout` is the seconds that
    one whole answer may take.
    """

    def __init__(self, url: str, model: str, *, timeout: float = ANSWER_SECONDS) -> None:
        if not model.strip():
            raise UsageError("the model needs a name, as its server lists it")
        if not 0 < timeout <= _LONGEST_TIMEOUT:
            raise UsageError(f"the timeout must be above 0 and at most {_LONGEST_TIMEOUT:,} seconds")
        self._address = ChatAddress(url)
        self._model = model
        self._timeout = timeout
        self._options = {"temperature": _TEMPERATURE}

    def __repr__(self) -> str:
        return f"ChatModel({self._address.shown!r}, {self._model!r})"

    def __call__(self, prompt: str) -> str:
        reply = self._post_patiently(prompt)
        if reply.status in (400, 422) and self._options and "temperature" in str(reply.body).lower():
            self._options = {}  # OpenAI's reasoning models take only their default
            reply = self._post_patiently(prompt)
        if reply.status != 200 or _error_of(reply.body):
            raise self._failure(reply)
        answer = self._text_of(reply.body)
        if self._address.is_given_away_by(answer):
            raise Unusable("the answer repeats the key")
        return answer

    def _post_patiently(self, prompt: str) -> _Reply:
        request = {"model": self._model, "messages": [{"role": "user", "content": prompt}], "stream": False}
        content = json.dumps(request | self._options).encode()
        for attempt in range(_TRIES - 1):
            reply = self._post(content)
            if reply.status not in _MAY_PASS or _is_used_up(reply):
                return reply
            time.sleep(max(reply.wait, _FIRST_WAIT * 2**attempt))
        return self._post(content)

    def _pool(self) -> httpcore2.ConnectionPool:
        """A proxy could read a plain request. Of an encrypted one it learns only the host."""
        url = self._address.url
        is_direct = url.startswith("http:") or endpoint(url)[0] in ("localhost", "127.0.0.1", "::1")
        proxy = "" if is_direct else fetch.proxy_for(url)
        return httpcore2.ConnectionPool(
            proxy=fetch.parse_proxy(proxy) if proxy else None,
            network_backend=fetch.Connector(system_resolver, _Network()),
        )

    def _post(self, content: bytes) -> _Reply:
        """No redirect is followed."""
        url = self._address.url
        host, port = endpoint(url)
        target = httpcore2.URL(scheme=url.partition(":")[0], host=host, port=port, target=request_target(url))
        headers = {"Host": url.split("/")[2], "User-Agent": USER_AGENT, "Content-Type": "application/json"}
        headers |= {"Accept": "application/json", "Accept-Encoding": "identity"}
        if self._address.authorization:
            headers["Authorization"] = self._address.authorization
        body = bytearray()
        fetch.set_deadline(self._timeout)
        try:
            with self._pool() as pool, pool.stream("POST", target, headers=[*headers.items()], content=content) as got:
                for chunk in got.iter_stream():
                    body += chunk
                    if len(body) > _LARGEST_REPLY:
                        raise AntmapError(f"the answer is larger than {_LARGEST_REPLY >> 20} MB")
        except (httpcore2.ConnectError, httpcore2.ConnectTimeout, httpcore2.ProxyError, Refused, OSError) as error:
            raise Unavailable(f"cannot reach {self._address.shown}: {self._quote(fetch.fault_of(error))}") from None
        except httpcore2.TimeoutException:
            raise AntmapError(f"no whole answer within the timeout of {self._timeout:g} seconds") from None
        except (httpcore2.NetworkError, httpcore2.ProtocolError) as error:
            raise AntmapError(f"the connection failed: {self._quote(fetch.fault_of(error))}") from None
        wait = next((value for name, value in got.headers if name.lower() == b"retry-after"), b"")
        return _Reply(got.status, _parsed(body), retry_after(wait.decode("latin-1")))

    def _quote(self, message: object) -> str:
        return one_line(self._address.hide_secrets(str(message)), _MESSAGE_CHARACTERS)

    def _failure(self, reply: _Reply) -> AntmapError:
        said = f"{self._address.shown} answered HTTP {reply.status}"
        if reply.status == 401:  # OpenAI's message quotes both ends of the key
            advice = "it refused the key or login" if self._address.authorization else "it wants a key"
            return Unavailable(f"{said}: {advice}; set {KEY_VARIABLE}")
        if 300 <= reply.status < 400:
            return Unavailable(f"{said}: a redirect is not followed, so give the final URL")
        if error := _error_of(reply.body):
            said += f": {self._quote(error)}"
        if reply.status in (404, 405):
            return Unavailable(f"{said}; check the model's name and the URL, which mostly ends in /v1")
        if reply.wait > _LONGEST_WAIT:
            said += f"; it asks for a pause of {reply.wait:,.0f} seconds"
        return Unavailable(said) if reply.status in (402, 403) or _is_used_up(reply) else AntmapError(said)

    def _text_of(self, body: Any) -> str:
        match body:
            case {"choices": [{"finish_reason": "content_filter"}, *_]}:
                raise Unusable("the server's content filter held the answer back")
            case {"choices": [{"finish_reason": "length"}, *_]}:
                raise Unusable("the answer was cut off at the server's limit of tokens")
            case {"choices": [{"message": {"refusal": str(refusal)}}, *_]} if refusal:
                raise Unusable(f"the model refused: {self._quote(refusal)!r}")
            case {"choices": [{"message": {"content": str(text)}}, *_]}:
                return text
            case {"choices": [{"message": {"content": list(parts)}}, *_]}:
                return "".join(map(self._text_of_part, parts))
            case {"choices": [{"message": dict()}, *_]}:
                return ""
        raise AntmapError(f"{self._address.shown} answered with something other than a chat completion")

    def _text_of_part(self, part: Any) -> str:
        match part:
            case {"type": "refusal", "refusal": refusal}:
                raise Unusable(f"the model refused: {self._quote(refusal)!r}")
            case {"type": "text", "text": str(text)}:
                return text
        return ""


def _parsed(body: bytearray) -> Any:
    try:
        return json.loads(body)
    except (ValueError, RecursionError):
        return None


def _error_of(body: Any) -> str:
    """OpenAI and llama.cpp nest the message. Ollama may not, and servers made with FastAPI say `detail`."""
    match body:
        case {"error": {"message": str(message)}} | {"error": str(message)} | {"detail": str(message)}:
            return message
    return ""


def _is_used_up(reply: _Reply) -> bool:
    """OpenAI answers 429 for spent credit too."""
    return reply.wait > _LONGEST_WAIT or "insufficient_quota" in str(reply.body)
