"""The shapes of requests and answers, which the OpenAPI document is made from."""

from datetime import datetime
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, WithJsonSchema, model_validator

import textling
from textling.app.server.openapi import schema_of
from textling.emoji import EmojiExplanation
from textling.errors import TextlingError
from textling.reply.results import REASONS
from textling.text.emoji_forms import EMOJI
from textling.text.turns import RECENT_TURNS, latest_texts

MOST_ITEMS = 1000
"""In one batch."""


def _moment(value: object) -> datetime:
    try:
        return datetime.fromisoformat(value)  # type: ignore[arg-type]
    except (TypeError, ValueError):
        raise ValueError("Write the time in ISO 8601, like 2025-06-09T10:00 or 2025-06-09T10:00+02:00") from None


def _turns(value: Any) -> Any:
    try:
        list(latest_texts(value))
    except TextlingError:
        raise ValueError(
            'Give a string or an array of turns. Each turn is a string, or like {"speaker": "Ana", "text": "hi"}'
        ) from None
    return value


def _one_emoji(text: str) -> str:
    if not EMOJI.fullmatch(text):
        raise ValueError("Give exactly one emoji, such as 🍕. Send each one separately")
    return text


_TURN = {
    "anyOf": [
        {"type": "string"},
        {"type": "object", "properties": {"speaker": {"type": "string"}, "text": {"type": "string"}}},
    ]
}
# A union of types would report a bad turn once for each of its members.
Turns = Annotated[
    Any, AfterValidator(_turns), WithJsonSchema({"anyOf": [{"type": "string"}, {"type": "array", "items": _TURN}]})
]
_TURNS = (
    "One message, or turns oldest first. Turns without a speaker alternate, the other person's last. "
    f"Send the last {RECENT_TURNS}, from all sides."
)
Moment = Annotated[datetime, BeforeValidator(_moment)]
SkinTone = Literal["light", "medium-light", "medium", "medium-dark", "dark"]


class Body(BaseModel):
    """A misspelt field or a number in quotes is refused rather than guessed at."""

    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False)


class PanelOptions(Body):
    k: int = Field(24, ge=1, le=200, description="How many emoji.")
    user: str | None = Field(None, min_length=1, description="Rerank by this user's favourites.")
    skin_tone: SkinTone | None = Field(None, description="For the emoji that have tones.")
    max_version: float | None = Field(None, ge=0.6, description="The newest emoji version to show, such as 13.1.")
    locale: str | None = Field(None, description="Whose emoji names count besides English's, such as es.")


class SearchRequest(PanelOptions):
    query: str = Field(description="A name, keyword, shortcode, emoticon or concept.", examples=["tada"])


class EmojiOptions(PanelOptions):
    min_score: float = Field(0.0, ge=0, le=1, description="Leave out less likely emoji.")
    alpha: float | None = Field(None, ge=0, lt=1, description="Rerank by the paper's equation 1; 0 ignores favourites.")
    s: int = Field(4, ge=1, le=10_000, description="In that equation, how many different favourites count in full.")


class EmojiRequest(EmojiOptions):
    text: str = Field(description="What has been typed so far.", examples=["pizza tonight?"])
    context: Turns | None = Field(
        None,
        description="The conversation before `text`, from all sides, oldest first, so that grave news keeps laughter "
        f"off in what follows. The last {RECENT_TURNS} turns are enough.",
        examples=[["I'm starving", "me too"]],
    )


class EmojiBatchRequest(EmojiOptions):
    texts: list[str] = Field(max_length=MOST_ITEMS, description="Messages.", examples=[["good night", "we won!"]])
    contexts: list[Turns | None] | None = Field(
        None, max_length=MOST_ITEMS, description="For each text, its `context` or null."
    )

    @model_validator(mode="after")
    def _one_context_each(self) -> Self:
        if self.contexts is not None and len(self.contexts) != len(self.texts):
            raise ValueError("contexts must have one conversation, or null, for each text")
        return self


class ReplyOptions(Body):
    k: int = Field(3, ge=1, le=20, description="The most replies.")
    emoji: bool = Field(True, description="Whether replies may have an emoji.")
    me: str = Field("me", description="The speaker whom the replies are for. In a group, give their name.")


class ReplyRequest(ReplyOptions):
    turns: Turns = Field(description=_TURNS, examples=[["How did it go?", "I got the job!"]])


class ReplyBatchRequest(ReplyOptions):
    conversations: list[Turns] = Field(
        max_length=MOST_ITEMS, description="Each is like `turns`.", examples=[["I got the job!", "My dog is ill"]]
    )


class EmotionRequest(Body):
    text: str = Field(description="A message.", examples=["my dog is ill"])


class LinkOptions(Body):
    locale: str | None = Field(None, description="A language tag such as en-GB. Default: the server's.")
    now: Moment | None = Field(None, description="When it was written, in ISO 8601. Default: the server's clock.")
    types: list[str] | None = Field(None, max_length=100, description="Find only these types.")

    def options(self) -> dict[str, Any]:
        """The options as `Linkifier` takes them."""
        return {"locale": self.locale, "now": self.now, "types": self.types}


class HtmlRequest(LinkOptions):
    text: str = Field(description="A message.", examples=["Call +1 415 555 0132 tomorrow at 5pm"])


class RedactRequest(HtmlRequest):
    types: list[str] | None = Field(
        None, max_length=100, description="What to replace. Default: phone, email, address, card, iban and otp."
    )


class ActionRequest(LinkOptions):
    turns: Turns = Field(description=_TURNS, examples=[["dinner friday?", "sure, 7 at 12 Baker Street", "make it 8"]])
    k: int = Field(3, ge=1, le=20, description="The most actions.")
    me: str = Field("me", description="The speaker who is the user, and is not offered their own numbers and links.")


class OffsetOptions(LinkOptions):
    utf16: bool = Field(False, description="Count offsets in UTF-16 units, as JavaScript, Java and Swift do.")

    def options(self) -> dict[str, Any]:
        return super().options() | {"utf16": self.utf16}


class LinkRequest(HtmlRequest, OffsetOptions):
    pass


class LinkBatchRequest(OffsetOptions):
    texts: list[str] = Field(max_length=MOST_ITEMS, description="Messages.", examples=[["see example.com", "at 5pm"]])


class SelectionRequest(LinkRequest):
    start: int = Field(ge=0, description="Where the selection starts.", examples=[8])
    end: int = Field(ge=0, description="Just past its end.", examples=[11])


class Choice(Body):
    user: str = Field(min_length=1, description="Who chose it.", examples=["example-user"])
    emoji: Annotated[str, AfterValidator(_one_emoji)] = Field(description="Exactly one emoji.", examples=["🍕"])
    position: int | None = Field(
        None, ge=1, le=10_000, description="For the usage log: its place in the panel, from 1."
    )
    external: bool = Field(False, description="For the usage log: whether it came from outside the app.")

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if self.position and self.external:
            raise ValueError("An emoji comes from the panel or from outside. Give position or external, not both")
        return self


class Suggestion(BaseModel):
    emoji: str = Field(description="Fully qualified.")
    score: float = Field(description="Its probability; in a search, its share of all that was found.")


class EmojiAnswer(BaseModel):
    emoji: list[Suggestion] = Field(description="Best first.")
    variant: str | None = Field(description="The user's variant, during an experiment.")


class EmojiBatchAnswer(BaseModel):
    results: list[EmojiAnswer] = Field(description="What /v1/emoji gives, for each text.")


Explanation = schema_of(
    EmojiExplanation, "Explanation", suggestions=(list[Suggestion], Field(description="What /v1/emoji gives."))
)
Reply: Any = schema_of(textling.Reply)
Emotion: Any = schema_of(textling.Emotion)
Link: Any = schema_of(textling.Link)
Action: Any = schema_of(textling.Action)


class ReplyAnswer(BaseModel):
    replies: list[Reply] = Field(description="Best first.")
    declined: str | None = Field(description=f"Why there are none: {', '.join(REASONS)}.")
    reason: str | None = Field(description="The same, in words.")


class ReplyBatchAnswer(BaseModel):
    results: list[ReplyAnswer] = Field(description="What /v1/replies gives, for each conversation.")


class LinkAnswer(BaseModel):
    links: list[Link] = Field(description="In order, and never overlapping.")


class LinkBatchAnswer(BaseModel):
    results: list[LinkAnswer] = Field(description="What /v1/links gives, for each text.")


class HtmlAnswer(BaseModel):
    html: str = Field(description="The escaped text with anchors.")


class RedactAnswer(BaseModel):
    text: str = Field(description="The message with placeholders such as [PHONE].")


class ActionAnswer(BaseModel):
    actions: list[Action] = Field(description="Best first; often none.")


class Classification(BaseModel):
    link: Link | None = Field(description="The entity that the selection is, if any.")


class Selection(Classification):
    start: int = Field(description="Where the grown selection starts.")
    end: int = Field(description="Just past its end.")


class Favorite(BaseModel):
    emoji: str = Field(description="In the skin tone last used.")
    uses: int = Field(description="How often it was chosen.")


class FavoritesAnswer(BaseModel):
    favorites: list[Favorite] = Field(description="The most used first.")


class Health(BaseModel):
    version: str = Field(description="The version of textling.")


class Failure(BaseModel):
    error: str = Field(description="The cause and the remedy.")
