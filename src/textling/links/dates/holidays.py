"""The dates of holidays, from the rules that the tables give."""

from datetime import date, timedelta

from textling.links.dates.lexicon import for_region

WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")


def nth_weekday(year: int, month: int, weekday: int, nth: int) -> date:
    """The `nth` such weekday of a month; -1 is the last. Raises ValueError if the month has none."""
    if nth < 0:
        last = date(year + month // 12, month % 12 + 1, 1) - timedelta(1)
        return last - timedelta((last.weekday() - weekday) % 7)
    return date(year, month, 1 + (weekday - date(year, month, 1).weekday()) % 7 + 7 * (nth - 1))


def holiday(rules: str, year: int, region: str | None) -> date:
    """A holiday's date in a year.

    A rule is a fixed day ("12/25"), Easter ("easter", "orthodox"), the nth weekday of a month ("11/thu/4") or Advent
    Sunday ("advent"), perhaps with a number of days to add ("easter -2"). It may vary by region.
    """
    base, *days = for_region(rules, region).split()
    return _base_day(base, year) + timedelta(sum(map(int, days)))


def _base_day(rule: str, year: int) -> date:
    if rule in ("easter", "orthodox"):
        from dateutil.easter import EASTER_ORTHODOX, easter

        return easter(year) if rule == "easter" else easter(year, EASTER_ORTHODOX)
    if rule == "advent":
        latest = date(year, 12, 3)
        return latest - timedelta(latest.isoweekday() % 7)
    month, day, *nth = rule.split("/")
    if nth:
        return nth_weekday(year, int(month), WEEKDAYS.index(day), int(nth[0]))
    return date(year, int(month), int(day))
