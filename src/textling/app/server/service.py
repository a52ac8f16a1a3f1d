"""What a server holds: the models, each user's favourites, and any experiment."""

from collections.abc import Callable
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from textling.app.server.responses import logger
from textling.app.server.schemas import (
    Choice,
    EmojiOptions,
    PanelOptions,
)
from textling.app.server.variants import Variant, read_experiment
from textling.emoji import EmojiSuggester, Favorites
from textling.emoji.usage import Experiment, UsageLog
from textling.errors import TextlingError
from textling.links import Linkifier
from textling.reply import ReplySuggester
from textling.reply.bank import OwnReplies
from textling.text.paths import StrPath

# A user's `Favorites` keeps their reranking weights, which take longer to work out than a suggestion does.
_USERS_KEPT = 1024
_WARM_UP = "Pizzza tomorrow at 7pm? 12 Oak Street, example.com, +1 415 555 0132 🍕"


class Arm(NamedTuple):
    """A variant with its model loaded. Outside an experiment it has no name."""

    name: str | None
    suggester: EmojiSuggester
    settings: Variant


class Service:
    """The state behind the API.

    Args:
        favorites: The favourites file; None keeps them in memory.
        usage_log: Where to record the emoji shown and chosen; None records nothing.
        experiment: A TOML file of variants.
        locale: For requests that name none; None for the system's.
        replies: Your own replies, as `ReplySuggester` takes them; None for the model's.
    """

    def __init__(
        self,
        *,
        favorites: StrPath | None = None,
        usage_log: StrPath | None = None,
        experiment: StrPath | None = None,
        locale: str | None = None,
        replies: OwnReplies | None = None,
        emoji_model: StrPath | None = None,
        reply_model: StrPath | None = None,
        links_model: StrPath | None = None,
    ) -> None:
        load: Callable[..., EmojiSuggester] = cache(EmojiSuggester)
        self._usual = Arm(None, load(emoji_model), Variant())
        self._arms: dict[str, Arm] = {}
        self._experiment: Experiment | None = None
        if experiment is not None:
            plan = read_experiment(experiment)
            self._experiment = Experiment(plan.name, {name: variant.weight for name, variant in plan.variants.items()})
            for name, variant in plan.variants.items():
                model = Path(experiment).parent / Path(variant.model).expanduser() if variant.model else emoji_model
                self._arms[name] = Arm(name, load(model), variant)
        self.links = Linkifier(links_model, locale=locale)
        self._locale = locale
        self._reply_model, self._own_replies = reply_model, replies
        self._log = None if usage_log is None else UsageLog(usage_log, self._experiment)
        self._log_is_failing = False
        self._favorites = Favorites(favorites)
        self.favorites_of = lru_cache(_USERS_KEPT)(self._favorites.for_user)

    @cached_property
    def replies(self) -> ReplySuggester:
        """The largest model, loaded when first needed."""
        return ReplySuggester(self._reply_model, replies=self._own_replies)

    def warm_up(self) -> None:
        """Load all that is loaded lazily, so that a bad model fails now and no request waits for a good one."""
        # The largest goes first, so that the others reuse the memory that loading it frees.
        self.replies.suggest(_WARM_UP)
        self._usual.suggester.explain(_WARM_UP, context=[_WARM_UP], locale=self._locale or "en")
        self._usual.suggester.search("pizzza", locale=self._locale)
        self.links.actions(_WARM_UP)
        self.links.redact(_WARM_UP)

    def close(self) -> None:
        """Let go of the favourites file."""
        self._favorites.close()

    def plan(self, request: PanelOptions) -> tuple[Arm, dict[str, Any]]:
        """The variant that serves a request, and the options for its suggester."""
        user = request.user
        favorites = self.favorites_of(user) if user else None
        arm = self._arms[self._experiment.variant(user)] if user and self._experiment else self._usual
        options: dict[str, Any] = {
            "k": request.k,
            "favorites": favorites if arm.settings.favorites else None,
            "skin_tone": request.skin_tone,
            "max_version": request.max_version,
            "locale": request.locale or self._locale,
        }
        if isinstance(request, EmojiOptions):
            alpha = arm.settings.alpha if request.alpha is None else request.alpha
            options |= {"min_score": request.min_score, "alpha": alpha, "s": request.s}
        return arm, options

    def record(self, choice: Choice) -> None:
        """Count a choice as a favourite, and in the usage log."""
        self.favorites_of(choice.user).record(choice.emoji)
        self.write_usage(
            lambda log: log.chosen(choice.user, choice.emoji, position=choice.position, external=choice.external)
        )

    def write_usage(self, write: Callable[[UsageLog], None]) -> None:
        """A log that cannot be written must not take suggestions away, or make a client send a favourite twice."""
        if self._log is None:
            return
        try:
            write(self._log)
        except TextlingError as error:
            if not self._log_is_failing:
                logger.error("%s Until then, events are being lost.", error)
            self._log_is_failing = True
        else:
            self._log_is_failing = False
