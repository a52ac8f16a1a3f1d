"""A support inbox: drafts from your own answers for an agent to pick from, and a copy without personal details.

printf 'my parcel still has not come, call me on 212-736-3100\\n' | python examples/support_inbox.py
"""

import json
import sys

from textling import Linkifier, ReplySuggester

# Examples of what each answer is for help more than rewording the answer does.
ANSWERS = [
    {
        "text": "Sorry for the wait. Send me your order number and I'll trace the parcel.",
        "examples": ["where is my order", "my package hasn't arrived", "the delivery is late"],
    },
    {
        "text": "You can return it within 30 days for a full refund.",
        "examples": ["I want my money back", "how do I send this back", "can I get a refund"],
    },
    {
        "text": "Choose 'Forgot password' on the sign-in page, and we'll e-mail you a link.",
        "examples": ["I can't log in", "I forgot my password", "I'm locked out of my account"],
    },
    {
        "text": "We're open Monday to Friday, 9 to 5.",
        "examples": ["when are you open", "what are your hours", "are you open on Saturday"],
    },
    {
        "text": "I've sent a copy of the invoice to your e-mail address.",
        "examples": ["I need a receipt", "please send the invoice again", "where can I find my bill"],
    },
]
CRISES = ("self_harm", "abuse", "emergency")

suggester, linkifier = ReplySuggester(replies=ANSWERS, emoji=False), Linkifier()


def triage(message: str) -> dict[str, object]:
    """A ticket for a message. It has no drafts where none fits."""
    replies = suggester.suggest(message, k=2)
    return {
        "message": linkifier.redact(message),
        "drafts": [reply.text for reply in replies],
        "urgent": replies.declined in CRISES,
    }


if __name__ == "__main__":
    for line in sys.stdin:
        print(json.dumps(triage(line.strip())))
