"""The API's operations. Their docstrings are their descriptions in the OpenAPI document."""

import asyncio
from typing import Annotated, Any

from fastapi import FastAPI, Query, Request, Response

from textling.app.server import schemas
from textling.app.server.responses import Refusal, json_response
from textling.app.server.service import Arm, Service
from textling.emoji import EmojiSuggestion
from textling.links import Link
from textling.reply import Replies

Answer = dict[str, Any]
User = Annotated[str, Query(min_length=1, description="A user id, percent-encoded.", examples=["example-user"])]


def add_emoji_routes(app: FastAPI, service: Service) -> None:
    """Add /v1/emoji."""

    @app.post("/v1/emoji", tags=["Emoji"], response_model=schemas.EmojiAnswer)
    def suggest_emoji(body: schemas.EmojiRequest) -> Answer:
        """The likeliest emoji to follow a text. Empty text gives favourites, then popular emoji."""
        arm, options = service.plan(body)
        panel = arm.suggester.suggest(body.text, context=body.context, **options)
        # Only this panel counts as shown: nobody looks at a batch's, and a search's is no suggestion.
        if user := body.user:
            service.write_usage(lambda log: log.shown(user, panel, variant=arm.name))
        return _panel(arm, panel)

    @app.post("/v1/emoji/batch", tags=["Emoji"], response_model=schemas.EmojiBatchAnswer)
    def suggest_emoji_in_a_batch(body: schemas.EmojiBatchRequest) -> Answer:
        """Emoji for each of many texts."""
        arm, options = service.plan(body)
        panels = arm.suggester.suggest_batch(body.texts, contexts=body.contexts, **options)
        return {"results": [_panel(arm, panel) for panel in panels]}

    @app.post("/v1/emoji/explain", tags=["Emoji"], response_model=schemas.Explanation)
    def explain_emoji(body: schemas.EmojiRequest) -> Answer:
        """The same suggestions, with the model's own scores and what changed them."""
        arm, options = service.plan(body)
        return arm.suggester.explain(body.text, context=body.context, **options).to_dict()

    @app.post("/v1/emoji/search", tags=["Emoji"], response_model=schemas.EmojiAnswer)
    def search_emoji(body: schemas.SearchRequest) -> Answer:
        """Emoji for a picker's search box. The query may be half-typed or mistyped."""
        arm, options = service.plan(body)
        return _panel(arm, arm.suggester.search(body.query, **options))


def add_reply_routes(app: FastAPI, service: Service) -> None:
    """Add /v1/replies and /v1/emotion."""

    @app.post("/v1/replies", tags=["Replies"], response_model=schemas.ReplyAnswer)
    def suggest_replies(body: schemas.ReplyRequest) -> Answer:
        """Short replies to the last message of a conversation, or the reason for offering none."""
        return _replies(service.replies.suggest(body.turns, body.k, emoji=body.emoji, me=body.me))

    @app.post("/v1/replies/batch", tags=["Replies"], response_model=schemas.ReplyBatchAnswer)
    def suggest_replies_in_a_batch(body: schemas.ReplyBatchRequest) -> Answer:
        """Replies for each of many conversations."""
        results = service.replies.suggest_batch(body.conversations, body.k, emoji=body.emoji, me=body.me)
        return {"results": list(map(_replies, results))}

    @app.post("/v1/emotion", tags=["Replies"], response_model=schemas.Emotion)
    def read_emotion(body: schemas.EmotionRequest) -> Answer:
        """The emotion of the person who wrote a text, of 10 and of 32 classes."""
        return service.replies.emotion(body.text).to_dict()


def add_link_routes(app: FastAPI, service: Service) -> None:
    """Add /v1/links and /v1/actions."""
    linkifier = service.links

    @app.post("/v1/links", tags=["Links"], response_model=schemas.LinkAnswer)
    def find_links(body: schemas.LinkRequest) -> Answer:
        """Addresses, phones, URLs, e-mail, dates, IBANs, flights, parcels, one-time codes, money, cards and ISBNs."""
        return _links(linkifier.find(body.text, **body.options()))

    @app.post("/v1/links/batch", tags=["Links"], response_model=schemas.LinkBatchAnswer)
    def find_links_in_a_batch(body: schemas.LinkBatchRequest) -> Answer:
        """Links for each of many texts."""
        return {"results": list(map(_links, linkifier.find_batch(body.texts, **body.options())))}

    @app.post("/v1/links/html", tags=["Links"], response_model=schemas.HtmlAnswer)
    def render_links(body: schemas.HtmlRequest) -> Answer:
        """The escaped text with anchors, and nothing else added."""
        return {"html": linkifier.to_html(body.text, **body.options())}

    @app.post("/v1/links/redact", tags=["Links"], response_model=schemas.RedactAnswer)
    def redact_details(body: schemas.RedactRequest) -> Answer:
        """The text with placeholders for personal details. It misses some, and does not find names."""
        return {"text": linkifier.redact(body.text, **body.options())}

    def classified(body: schemas.SelectionRequest, start: int, end: int) -> Answer:
        link = linkifier.classify(body.text, start, end, **body.options())
        return {"link": link and link.to_dict()}

    @app.post("/v1/links/select", tags=["Links"], response_model=schemas.Selection)
    def select_an_entity(body: schemas.SelectionRequest) -> Answer:
        """Grow a tapped word to the whole entity that it is in, and say what that is."""
        start, end = linkifier.select(body.text, body.start, body.end, **body.options())
        return {"start": start, "end": end, **classified(body, start, end)}

    @app.post("/v1/links/classify", tags=["Links"], response_model=schemas.Classification)
    def classify_a_selection(body: schemas.SelectionRequest) -> Answer:
        """The entity that a selection is as a whole, without growing it."""
        return classified(body, body.start, body.end)

    @app.post("/v1/actions", tags=["Links"], response_model=schemas.ActionAnswer)
    def suggest_actions(body: schemas.ActionRequest) -> Answer:
        """What one would do next in a conversation: call, text, e-mail, open, map, track, copy or add an event."""
        actions = linkifier.actions(body.turns, body.k, me=body.me, **body.options())
        return {"actions": [action.to_dict() for action in actions]}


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
        return json_response({"favorites": [one.to_dict() for one in service.favorites_of(user).most_common()]})

    @app.delete("/v1/favorites", tags=["Favourites"], status_code=204)
    async def forget_favourites(user: User, request: Request) -> Response:
        """Forget a user's choices."""
        # The id "ana&bo", sent as it is, would erase ana.
        if "&" in request.url.query:
            raise Refusal(422, "The query must be one user and nothing else. Percent-encode the id: & is %26.")
        await asyncio.to_thread(service.favorites_of(user).clear)
        return Response(status_code=204)


def _panel(arm: Arm, panel: list[EmojiSuggestion]) -> Answer:
    return {"emoji": [{"emoji": emoji, "score": score} for emoji, score in panel], "variant": arm.name}


def _replies(replies: Replies) -> Answer:
    return replies.to_dict() | {"reason": replies.reason}


def _links(links: list[Link]) -> Answer:
    return {"links": [link.to_dict() for link in links]}
