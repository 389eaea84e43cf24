"""Where a chat request goes, with which key, and what must never be shown of either."""

import os
import re
from base64 import b64encode
from urllib.parse import parse_qsl, unquote, urlsplit

from antmap.common.errors import UsageError
from antmap.crawl.addresses import normalise, origin

KEY_VARIABLE = "ANTMAP_LLM_KEY"
_OPENAI = "https://api.openai.com"
_PATH = "/chat/completions"
_SHORTEST_KEY = 8  # shorter ones are placeholders such as "ollama", which a good name may hold


def _key_for(url: str) -> str:
    """Many people have OpenAI's variable set for other programs, so it goes only where those would send it."""
    openai = normalise(os.environ.get("OPENAI_BASE_URL") or _OPENAI) or ""
    key = os.environ.get(KEY_VARIABLE, "").strip()
    if not key and origin(url) == origin(openai):
        key = os.environ.get("OPENAI_API_KEY", "").strip()
    if not (key.isascii() and key.isprintable()):
        raise UsageError("the key in the environment has a line break or another character that no key has")
    return key


class ChatAddress:
    def __init__(self, typed: str) -> None:
        """`typed` is a server's root, its base URL, or the whole URL of the endpoint."""
        url = normalise(typed)
        # With a bare "/", "?" or "#" in a password, the user's name would be taken for the host.
        if url is None or "@" in url or "#" in typed:
            raise UsageError("the model's server needs a valid URL, such as http://localhost:11434/v1")
        parts = urlsplit(url)
        path = (parts.path.rstrip("/") or "/v1").removesuffix(_PATH) + _PATH
        self.url = parts._replace(path=path).geturl()
        self.shown = origin(url) + path

        key = _key_for(url)
        self.authorization = f"Bearer {key}" if key else ""
        secrets = [key, *(value for _, value in parse_qsl(parts.query))]
        login = urlsplit(typed.strip())
        if login.username or login.password:
            user = unquote(login.username or "")
            password = unquote(login.password or "")
            token = b64encode(os.fsencode(f"{user}:{password}")).decode()
            self.authorization = f"Basic {token}"
            secrets += [password or user, token]
        self._secrets = sorted(filter(None, secrets), key=len, reverse=True)

    def hide_secrets(self, message: str) -> str:
        """A server may echo what it was sent."""
        for secret in self._secrets:
            edge = r"\b" if len(secret) < _SHORTEST_KEY and secret.isalnum() else ""
            message = re.sub(edge + re.escape(secret) + edge, "[hidden]", message)
        return message

    def is_given_away_by(self, answer: str) -> bool:
        return any(secret in answer for secret in self._secrets if len(secret) >= _SHORTEST_KEY)
