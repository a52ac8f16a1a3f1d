"""Dates and times as people write them, resolved against the clock and the locale.

A message becomes tagged tokens (`lexicon`, from the language's file in `tables/`), tokens become parts such as a
weekday or a clock time (`grammar`, `matching`), those that lack their company go (`company`), neighbouring parts
become one expression (`reader`), a learned scorer passes or drops the doubtful parts (`scorer`), and what is left gets
its ISO 8601 value (`days`, `clock`).
"""

from textling.links.dates.finder import find_dates

__all__ = ["find_dates"]
