"""A bot for a group chat: it keeps the recent turns, answers what is safe to answer, and leaves a crisis to people.

    printf 'Ana: I got the job!\\nBo: Pizza tomorrow at 7pm?\\n' | python examples/chat_bot.py

Put `Bot.hear` in the message handler of your platform's client.
"""

import sys
from collections import defaultdict, deque

from textling import EmojiSuggester, Linkifier, ReplySuggester

NAME = "bot"
CRISES = ("self_harm", "abuse", "emergency")
WORTH_A_REACTION = ("nothing_fits", "language")
FETCH_A_PERSON = "I'm only a bot, and this needs a person. If anyone is in danger, call your emergency number now."


class Bot:
    """One bot serves any number of chats."""

    def __init__(self) -> None:
        self._emoji, self._replies, self._links = EmojiSuggester(), ReplySuggester(), Linkifier()
        # The guards read earlier turns too, so a crisis is not forgotten after one message.
        self._chats: dict[str, deque[tuple[str, str]]] = defaultdict(lambda: deque(maxlen=32))

    def hear(self, chat: str, sender: str, text: str) -> str | None:
        """What to say to a message, if anything."""
        turns = self._chats[chat]
        earlier = list(turns)
        turns.append((sender, text))
        replies = self._replies.suggest(turns, me=NAME)
        if replies.declined in CRISES:
            return FETCH_A_PERSON
        if events := [action for action in self._links.actions(text) if action.type == "calendar"]:
            answer = f"Add it to your calendar: {events[0].uri}"
        elif replies:
            answer = str(replies[0])
        elif replies.declined in WORTH_A_REACTION and (emoji := self._emoji.suggest(text, 1, context=earlier)):
            answer = emoji[0].emoji  # The earlier turns keep it from laughing after bad news.
        else:
            return None
        turns.append((NAME, answer))
        return answer


if __name__ == "__main__":
    bot = Bot()
    for line in sys.stdin:
        sender, _, text = line.strip().partition(": ")
        if answer := bot.hear("demo", sender, text):
            print(f"{NAME}: {answer}", flush=True)
