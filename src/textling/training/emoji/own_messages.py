"""Prepares a user's own messages for training."""

import re
from collections.abc import Sequence
from pathlib import Path

from textling.errors import TextlingError, require_extra
from textling.evaluation.emoji_examples import Message, emoji_runs, first_example, read_messages
from textling.text.emoji_forms import EMOJI
from textling.training.splits import deduplicate, split_by_group, text_key

FEWEST_MESSAGES = 50
_LONGEST_MESSAGE = 4000
_HELD_OUT_SHARE = 0.2
_CONTACT_TYPES = ("address", "phone", "url", "email", "iban", "tracking", "otp")
# What the link finder leaves: handles, addresses too odd to link, and numbers long enough to identify something.
_IDENTIFIER = re.compile(r"(?<![\w.+-])[\w.+-]*@\w[\w.@-]*|\d{3,}")


def prepare_messages(
    files: Sequence[Path], column: str, language: str | None, me: str | None = None
) -> list[list[Message]]:
    """The usable messages, without contact details or duplicates, and in `language` if one is given.

    They come in three parts, for training, validation and the test, and no author is in two.
    """
    read = [Message(text[-_LONGEST_MESSAGE:], author) for text, author in read_messages(files, column, me)]
    messages = strip_contacts([message for message in read if emoji_runs(message.text)[0]])
    messages = [message for message in messages if text_key(EMOJI.sub("", message.text))]
    messages = deduplicate(messages, lambda message: text_key(message.text))
    if language:
        messages = _in_language(messages, language)
    usable = sum(first_example(message) is not None for message in messages)
    if usable < FEWEST_MESSAGES:
        raise TextlingError(
            f"Only {usable:,} of the {len(read):,} messages are usable, and training needs {FEWEST_MESSAGES}. "
            f"A usable message has text{f' in {language!r}' if language else ''} before an emoji, and is no duplicate."
        )
    training, held_out = _split(messages, _HELD_OUT_SHARE)
    return [training, *_split(held_out, 0.5)]


def strip_contacts(messages: Sequence[Message]) -> list[Message]:
    """`messages` without addresses, phone numbers, links, handles and long numbers."""
    from textling.links import Linkifier

    found = Linkifier(types=_CONTACT_TYPES).find_batch([message.text for message in messages])
    stripped = []
    for (text, author), links in zip(messages, found, strict=True):
        for link in reversed(links):
            text = " ".join([text[: link.start], *EMOJI.findall(link.text), text[link.end :]])
        stripped.append(Message(_IDENTIFIER.sub(" ", text), author))
    return stripped


def _in_language(messages: list[Message], language: str) -> list[Message]:
    require_extra("train", "py3langid")
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    identifier = LanguageIdentifier.from_model_file(MODEL_FILE)
    code = re.split("[-_]", language.lower())[0]
    if code not in identifier.labels:
        raise TextlingError(f"Cannot tell the language {language!r}. Give one of: {', '.join(identifier.labels)}.")
    return [message for message in messages if identifier.classify(EMOJI.sub(" ", message.text))[0] == code]


def _split(messages: list[Message], share: float) -> tuple[list[Message], list[Message]]:
    def text(message: Message) -> str:
        return text_key(EMOJI.sub(" ", message.text))

    # Only a message with text before its emoji can be scored.
    unscorable = [message for message in messages if first_example(message) is None]
    messages = [message for message in messages if first_example(message) is not None]
    kept, held = split_by_group(messages, lambda message: message.author or text(message), share=share)
    if not 0.5 * share <= len(held) / len(messages) <= 2 * share:
        # A few authors cannot be split, as when the messages are one person's or one pair's.
        kept, held = split_by_group(messages, text, share=share)
    if not held:
        raise TextlingError(f"The {len(messages):,} messages have too few different texts to hold some out. Add more.")
    held_authors = {message.author for message in held} - {message.author for message in kept} - {None}
    return kept + [message for message in unscorable if message.author not in held_authors], held
