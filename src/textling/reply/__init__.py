"""Suggests short, tactful replies to a conversation."""

from textling.reply.results import Emotion, Replies, Reply
from textling.reply.suggester import ReplySuggester

__all__ = ["Emotion", "Replies", "Reply", "ReplySuggester"]
