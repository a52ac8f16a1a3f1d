"""The API's operations. Their docstrings are their descriptions in the OpenAPI document."""

import asyncio
from collections.abc import Callable
from time import perf_counter
from typing import Annotated, Any

from fastapi import FastAPI, Query, Request, Response
from starlette.concurrency import run_in_threadpool

from textling.app.server import schemas
from textling.app.server.responses import Refusal, json_response
from textling.app.server.service import Service
from textling.links import Link
from textling.reply import Emotion, Replies

_LONG_TEXT = 2000

User = Annotated[str, Query(min_length=1, description="A user id, percent-encoded.", examples=["example-user"])]


async def _answer(work: Callable[[], Any], *, slow: bool = False) -> Response:
    """The result of `work`, timed. Handing over to a thread costs more than a message does, so only slow work goes."""

    def timed() -> Response:
        start = perf_counter()
        result = work()
        return json_response(result, headers={"server-timing": f"textling;dur={1000 * (perf_counter() - start):.3f}"})

    return await run_in_threadpool(timed) if slow else timed()


def add_emoji_routes(app: FastAPI, service: Service) -> None:
    """Add /v1/emoji."""

    @app.post("/v1/emoji", tags=["Emoji"], response_model=schemas.EmojiAnswer)
    async def suggest_emoji(body: schemas.EmojiRequest) -> Response:
        """The likeliest emoji to follow a text. Empty text gives favourites, then popular emoji."""
        return await _answer(lambda: service.show_emoji(body))

    @app.post("/v1/emoji/batch", tags=["Emoji"], response_model=schemas.EmojiBatchAnswer)
    async def suggest_emoji_in_a_batch(body: schemas.EmojiBatchRequest) -> Response:
        """Emoji for each of many texts."""
        return await _answer(lambda: {"results": service.emoji_batch(body.texts, body)}, slow=True)

    @app.post("/v1/emoji/explain", tags=["Emoji"], response_model=schemas.Explanation)
    async def explain_emoji(body: schemas.EmojiRequest) -> Response:
        """The same suggestions, with the model's own scores and what changed them."""
        return await _answer(lambda: service.explain_emoji(body).to_dict())

    @app.post("/v1/emoji/search", tags=["Emoji"], response_model=schemas.EmojiAnswer)
    async def search_emoji(body: schemas.SearchRequest) -> Response:
        """Emoji for a picker's search box. The query may be half-typed or mistyped."""
        # The first search in a language reads its keywords.
        return await _answer(lambda: service.search_emoji(body), slow=True)


def add_reply_routes(app: FastAPI, service: Service) -> None:
    """Add /v1/replies and /v1/emotion."""

    @app.post("/v1/replies", tags=["Replies"], response_model=schemas.ReplyAnswer)
    async def suggest_replies(body: schemas.ReplyRequest) -> Response:
        """Short replies to the last message of a conversation, or the reason for offering none."""
        return await _answer(
            lambda: _replies(service.replies.suggest(body.turns, body.k, emoji=body.emoji, me=body.me))
        )

    @app.post("/v1/replies/batch", tags=["Replies"], response_model=schemas.ReplyBatchAnswer)
    async def suggest_replies_in_a_batch(body: schemas.ReplyBatchRequest) -> Response:
        """Replies for each of many conversations."""

        def work() -> dict[str, Any]:
            results = service.replies.suggest_batch(body.conversations, body.k, emoji=body.emoji, me=body.me)
            return {"results": list(map(_replies, results))}

        return await _answer(work, slow=True)

    @app.post("/v1/emotion", tags=["Replies"], response_model=Emotion)
    async def read_emotion(body: schemas.EmotionRequest) -> Response:
        """The emotion of the person who wrote a text, of 10 and of 32 classes."""
        return await _answer(lambda: service.replies.emotion(body.text).to_dict())


def add_link_routes(app: FastAPI, service: Service) -> None:
    """Add /v1/links and /v1/actions."""
    linkifier = service.links

    @app.post("/v1/links", tags=["Links"], response_model=schemas.LinkAnswer)
    async def find_links(body: schemas.LinkRequest) -> Response:
        """Addresses, phones, URLs, e-mail, dates, IBANs, flights, parcels, one-time codes, money, cards and ISBNs."""
        return await _answer(
            lambda: _links(linkifier.find(body.text, utf16=body.utf16, **body.context())), slow=_is_long(body)
        )

    @app.post("/v1/links/batch", tags=["Links"], response_model=schemas.LinkBatchAnswer)
    async def find_links_in_a_batch(body: schemas.LinkBatchRequest) -> Response:
        """Links for each of many texts."""

        def work() -> dict[str, Any]:
            return {"results": list(map(_links, linkifier.find_batch(body.texts, utf16=body.utf16, **body.context())))}

        return await _answer(work, slow=True)

    @app.post("/v1/links/html", tags=["Links"], response_model=schemas.HtmlAnswer)
    async def render_links(body: schemas.HtmlRequest) -> Response:
        """The escaped text with anchors, and nothing else added."""
        return await _answer(lambda: {"html": linkifier.to_html(body.text, **body.context())}, slow=_is_long(body))

    @app.post("/v1/links/redact", tags=["Links"], response_model=schemas.RedactAnswer)
    async def redact_details(body: schemas.RedactRequest) -> Response:
        """The text with placeholders for personal details. It misses some, and does not find names."""
        return await _answer(lambda: {"text": linkifier.redact(body.text, **body.context())}, slow=_is_long(body))

    def classified(body: schemas.SelectionRequest, start: int, end: int) -> dict[str, Any]:
        link = linkifier.classify(body.text, start, end, utf16=body.utf16, **body.context())
        return {"link": link and link.to_dict()}

    @app.post("/v1/links/select", tags=["Links"], response_model=schemas.Selection)
    async def select_an_entity(body: schemas.SelectionRequest) -> Response:
        """Grow a tapped word to the whole entity that it is in, and say what that is."""

        def work() -> dict[str, Any]:
            start, end = linkifier.select(body.text, body.start, body.end, utf16=body.utf16, **body.context())
            return {"start": start, "end": end, **classified(body, start, end)}

        return await _answer(work, slow=_is_long(body))

    @app.post("/v1/links/classify", tags=["Links"], response_model=schemas.Classification)
    async def classify_a_selection(body: schemas.SelectionRequest) -> Response:
        """The entity that a selection is as a whole, without growing it."""
        return await _answer(lambda: classified(body, body.start, body.end), slow=_is_long(body))

    @app.post("/v1/actions", tags=["Links"], response_model=schemas.ActionAnswer)
    async def suggest_actions(body: schemas.ActionRequest) -> Response:
        """What one would do next in a conversation: call, text, e-mail, open, map, track, copy or add an event."""

        def work() -> dict[str, Any]:
            actions = linkifier.actions(body.turns, body.k, me=body.me, **body.context())
            return {"actions": [action.to_dict() for action in actions]}

        return await _answer(work, slow=True)


def add_favorite_routes(app: FastAPI, service: Service) -> None:
    """Add /v1/favorites."""

    @app.post("/v1/favorites", tags=["Favourites"], status_code=204)
    async def record_a_choice(body: schemas.Choice) -> Response:
        """Count one choice of an emoji. Once this answers, the choice survives the server being killed."""
        # A write may wait for a locked file, so it takes neither the event loop nor the threads of other requests.
        await asyncio.to_thread(service.record, body)
        return Response(status_code=204)

    @app.get("/v1/favorites", tags=["Favourites"], response_model=schemas.FavoritesAnswer)
    async def list_favourites(user: User) -> Response:
        """Every emoji that a user has chosen, and how often."""
        return await _answer(lambda: {"favorites": [one.to_dict() for one in service.favorites_of(user).most_common()]})

    @app.delete("/v1/favorites", tags=["Favourites"], status_code=204)
    async def forget_favourites(user: User, request: Request) -> Response:
        """Forget a user's choices."""
        # The id "ana&bo", sent as it is, would erase ana.
        if "&" in request.url.query:
            raise Refusal(422, "The query must be one user and nothing else. Percent-encode the id: & is %26.")
        await asyncio.to_thread(service.favorites_of(user).clear)
        return Response(status_code=204)


def _is_long(body: schemas.HtmlRequest) -> bool:
    return len(body.text) > _LONG_TEXT


def _replies(replies: Replies) -> dict[str, Any]:
    return replies.to_dict() | {"reason": replies.reason}


def _links(links: list[Link]) -> dict[str, Any]:
    return {"links": [link.to_dict() for link in links]}
