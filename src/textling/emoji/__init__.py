"""Emoji suggestions."""

from textling.emoji.favorites import Favorite, Favorites
from textling.emoji.results import EmojiExplanation, EmojiSuggestion
from textling.emoji.suggester import EmojiSuggester

__all__ = ["EmojiExplanation", "EmojiSuggester", "EmojiSuggestion", "Favorite", "Favorites"]
