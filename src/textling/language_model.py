"""A language model behind an OpenAI-compatible server, for augmentation and for zero-shot scores."""

import os
import re
import socket
from collections.abc import Iterable, Iterator
from functools import partial
from multiprocessing.pool import ThreadPool
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from textling.errors import TextlingError

# The client waits as long as Retry-After says, or else 0.5 s doubling to 8 s: about a minute in all.
_RETRIES = 12
_TRIES_WHEN_EMPTY = 3
_MOST_EMPTY_IN_A_ROW = 20
_CONNECT_SECONDS, _REPLY_SECONDS = 10, 300
_LONGEST_REPLY = 20_000
_SENT_HEADERS = frozenset(["host", "accept", "accept-encoding", "content-type", "content-length", "user-agent"])
_NO_QUOTA = "insufficient_quota"
_THINKING = re.compile(r"<think>.*?(?:</think>|\Z)", re.DOTALL)


class Completion(NamedTuple):
    """A reply, which is empty if the server had none to give."""

    text: str
    cut_short: bool = False


class LanguageModel:
    """Talks to `address` and nothing else: it follows no redirect, and takes no proxy, key or header unasked.

    Args:
        address: The API's base URL, such as http://localhost:8000/v1.
        name: The model's name on that server.
        key_variable: The environment variable that holds the server's key; None sends no key.
        workers: How many requests are open at once.
    """

    def __init__(self, address: str, name: str, key_variable: str | None = None, workers: int = 1) -> None:
        self.address, self.name, self._workers = address, name, workers
        self._key = None if key_variable is None else _read_key(key_variable)
        self._refused: set[str] = set()
        _check_address(address)
        import openai

        hooks: dict[str, list[Any]] = {"request": [self._set_headers], "response": [_give_up_without_quota]}
        transport = openai.DefaultHttpxClient(trust_env=False, follow_redirects=False, event_hooks=hooks)
        self._client = openai.OpenAI(
            base_url=address, api_key="unused", http_client=transport, max_retries=_RETRIES, timeout=_REPLY_SECONDS
        )

    def complete(self, prompts: Iterable[str], *, max_tokens: int, temperature: float) -> Iterator[Completion]:
        """The reply to each prompt, in order. A busy server is waited for, and an empty reply asked for again."""
        ask = partial(self._ask, options={"max_tokens": max_tokens, "temperature": temperature})
        empty = 0
        # Unlike an executor, this pool does not make Ctrl-C wait for the open requests.
        with ThreadPool(self._workers) as pool:
            for completion in pool.imap(ask, prompts):
                empty = 0 if completion.text else empty + 1
                if empty == _MOST_EMPTY_IN_A_ROW:
                    raise TextlingError(
                        f"{self.address} gave no text for {empty} prompts in a row. Check that {self.name!r} is a "
                        "chat model; one that thinks before it answers needs a larger --max-tokens."
                    )
                yield completion

    def _ask(self, prompt: str, options: dict[str, Any]) -> Completion:
        for _ in range(_TRIES_WHEN_EMPTY):
            try:
                choice = self._request(_well_formed(prompt), options).choices[0]
                text = _THINKING.sub("", choice.message.content[:_LONGEST_REPLY]).strip()
            except (AttributeError, LookupError, TypeError, ValueError):
                continue  # The client does not validate replies, so any part of one may be missing.
            if text:
                return Completion(_well_formed(text), getattr(choice, "finish_reason", None) == "length")
        return Completion("")

    def _request(self, prompt: str, options: dict[str, Any]) -> Any:
        import openai

        sent = {name: value for name, value in options.items() if name not in self._refused}
        if "max_tokens" not in sent:
            sent["max_completion_tokens"] = options["max_tokens"]
        try:
            return self._client.chat.completions.create(
                model=self.name, messages=[{"role": "user", "content": prompt}], **sent
            )
        except openai.APIStatusError as error:
            if error.status_code == 400 and error.param in options and error.param in sent:
                # Reasoning models refuse both of the options by name, and have another name for the cap.
                self._refused.add(error.param)
                return self._request(prompt, options)
            said = " ".join(error.response.text.split())
            said = said.replace(self._key, "KEY") if self._key else said
            remedy = "Add credit to the account." if _NO_QUOTA in said else _remedy(error.status_code)
            raise TextlingError(
                f"{self.address} answered {error.status_code} ({said[:200] or 'no text'}). {remedy}"
            ) from error
        except openai.OpenAIError as error:
            raise TextlingError(
                f"No answer from {self.address}: {error.__cause__ or error}. Check the server, then run this again."
            ) from error

    def _set_headers(self, request: Any) -> None:
        # The client adds keys, account ids and whole headers from OPENAI_* variables that were set for other servers.
        for name in set(request.headers) - _SENT_HEADERS:
            del request.headers[name]
        if self._key:
            request.headers["Authorization"] = f"Bearer {self._key}"


def _give_up_without_quota(response: Any) -> None:
    """An empty account has the status of a busy server, but waiting does not help."""
    if response.status_code == 429 and _NO_QUOTA.encode() in response.read():
        response.headers["x-should-retry"] = "false"


def _read_key(variable: str) -> str:
    key = os.environ.get(variable, "").strip()
    if not (key and key.isascii() and key.isprintable()):
        # Someone may have given the key itself, so the error does not repeat the name.
        raise TextlingError("--api-key-env takes the name of an environment variable that is set to the server's key.")
    return key


def _check_address(address: str) -> None:
    """Fail at once on a mistyped address, which the client would retry for a minute."""
    try:
        parts = urlsplit(address)
        if parts.scheme not in ("http", "https") or not parts.hostname or not address.isprintable():
            raise ValueError
        if "@" in parts.netloc:
            raise TextlingError("Leave the name and password out of --server, and give a key with --api-key-env.")
        port = parts.port or (443 if parts.scheme == "https" else 80)
        socket.create_connection((parts.hostname, port), _CONNECT_SECONDS).close()
    except ValueError as error:
        raise TextlingError("--server takes the API's whole address, such as http://localhost:8000/v1.") from error
    except OSError as error:
        raise TextlingError(
            f"Cannot connect to {address}: {error.strerror or error}. "
            "Start the server or correct the address; proxies are not used."
        ) from error


def _remedy(status: int) -> str:
    if status < 400:
        return "Redirects are not followed: give the final address as --server."
    if status in (401, 403):
        return "Name the variable that holds its key with --api-key-env."
    if status == 429 or status >= 500:
        return "Run this again once the server has recovered."
    return "Check the model's name, and the address, which usually ends in /v1."


def _well_formed(text: str) -> str:
    return text.encode("utf-8", "replace").decode("utf-8")
