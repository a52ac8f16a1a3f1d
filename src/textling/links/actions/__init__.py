"""What one would do next in a conversation: its links as taps (`choice`), and its plans as events (`events`)."""

from textling.links.actions.choice import choose_actions
from textling.links.actions.turn import Turn

__all__ = ["Turn", "choose_actions"]
