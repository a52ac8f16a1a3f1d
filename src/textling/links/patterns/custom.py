"""Link types that users define by a regular expression."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from textling.errors import TextlingError
from textling.links.link import Context, Link


@dataclass(frozen=True)
class PatternType:
    """A finder made from a user's pattern; `Linkifier.register` describes the fields."""

    name: str
    pattern: re.Pattern[str]
    check: Callable[[str], object] | None
    normalize: Callable[[str], str] | None

    def __call__(self, text: str, context: Context) -> Iterator[Link]:
        group = self.pattern.groupindex.get("link", 0)
        for match in self.pattern.finditer(text):
            written = match[group]
            if not written:
                continue
            value = str(self.normalize(written)) if self.normalize else written
            if self.check is None or self.check(value):
                yield Link(match.start(group), match.end(group), written, self.name, 1.0, value)


def compile_pattern(name: str, pattern: str | re.Pattern[str]) -> re.Pattern[str]:
    """Compile a user's pattern, or say what is wrong with it."""
    if not isinstance(getattr(pattern, "pattern", pattern), str):
        raise TextlingError(f"The pattern for {name!r} must be a string or a compiled pattern for strings.")
    try:
        compiled = re.compile(pattern) if isinstance(pattern, str) else pattern
    except (re.error, OverflowError) as error:
        raise TextlingError(f"The pattern for {name!r} is not a regular expression: {error}. Correct it.") from None
    if compiled.fullmatch(""):
        raise TextlingError(f"The pattern for {name!r} matches empty text. Make it ask for at least one character.")
    return compiled
