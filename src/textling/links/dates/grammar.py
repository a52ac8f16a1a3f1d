"""The one grammar of all languages: patterns over tags, each giving a part of an expression.

A pattern is a row of steps. In a step, `a|b` takes either tag, a final `?` makes it optional, and a leading `~`
allows no space before it. `field=a|b` stores the token's value in that field; so does a step whose first tag is
in `FIELDS`. A language opts out of a pattern by having no word for one of its tags.
"""

FIELDS = frozenset(
    {"year", "month", "day", "weekday", "days", "holiday", "which", "nearest", "century", "count", "unit", "offset"}
    | {"hour", "minute", "hhmm", "noon", "meridiem", "period", "daypart", "zone", "day_end", "weekend", "before_hour"}
    | {"amount"}
)


class Rule:
    """Patterns that give the same kind of part.

    Args:
        name: What the scorer knows the rule by.
        slot: An expression holds at most one part of each slot.
        patterns: See the module's description.
        doubtful: Whether the scorer must pass the part. A word marked as doubtful in a table has the same effect.
        settled_by: Slots beside the part, or tags of the word before it, that end the doubt. "itself" always does.
        needs: The part counts only beside one of these slots, or straight after a word with one of these tags.
        follows: The part counts only straight after a part of one of these slots.
        leads: Whether another part must come straight after it.
        sets: Fields that the rule itself fills.
    """

    def __init__(
        self,
        name: str,
        slot: str,
        *patterns: str,
        doubtful: bool = False,
        settled_by: str = "",
        needs: str = "",
        follows: str = "",
        leads: bool = False,
        **sets: int,
    ) -> None:
        self.name, self.slot, self.patterns, self.sets = name, slot, patterns, sets
        self.doubtful, self.leads = doubtful, leads
        self.settled_by, self.needs, self.follows = (frozenset(names.split()) for names in (settled_by, needs, follows))


_DAY = "day|ordinal"
_ANY_DAY = "day|ordinal|spoken_day"
_YEAR = "year|yy"
_GAP = "~dash|slash|dot"
_MINUTES = ("minute=bare_minute|fraction", "minute|fraction minute_unit|minute_mark")
_LESS = tuple(f"less={minutes.removeprefix('minute=')}" for minutes in _MINUTES)
_MARK = "oclock|hour_mark"
_SECONDS = "second=minute second_mark"
_AMOUNT = "count counter? unit"
_AMOUNTS = (
    _AMOUNT,
    f"{_AMOUNT} and? count unit",
    f"{_AMOUNT} extra=and_half",
    "count extra=and_half counter? unit",
    "count counter extra=and_half unit",
    "count ~dot|comma ~tenths=count unit",
    "count ~unit ~minutes=mm",
    "amount extra=and_half?",
    "amount and? count unit",
)
_RANGE_STARTS = ("hour meridiem?", "hour ~colon ~minute=mm meridiem?", "hour hour_mark minute=mm?", "noon")
_RANGE_ENDS = (
    "last_hour=hour last_period=meridiem|period",
    "last_hour=hour ~colon ~last_minute=mm last_period=meridiem|period?",
    "last_hour=hour hour_mark last_minute=mm?",
    "last_noon=noon",
)
_TO_HOUR = "range|dash clock_word? last_hour=hour"
_LAST_MINUTES = "last_minute=bare_minute|fraction|half_past"
_A_DAY = "date days weekday"
_A_CLOCK = f"at moved ending meridiem period daypart until_marked {_A_DAY}"

# Of two parts that cover the same words, the earlier rule is tried first.
RULES = (
    Rule(
        "full date",
        "date",
        f"{_ANY_DAY} ~ordinal_dot? of month",
        f"day_word {_ANY_DAY} of? month",
        "day=ordinal day_unit of? month",
        "month the? day=numeral_ordinal",
        f"{_DAY} ~ordinal_dot? month comma? year",
        f"month {_DAY} comma? year",
        f"{_DAY} {_GAP} ~month {_GAP} ~{_YEAR}",
        f"month {_GAP} ~{_DAY} {_GAP} ~{_YEAR}",
        f"day ~month ~{_YEAR}",
        f"year {_GAP}? month {_GAP}? {_DAY}",
        f"year {_GAP} ~day {_GAP} ~month",
        f"month {_GAP} ~year {_GAP} ~day",
        f"day {_GAP} ~year {_GAP} ~month",
        "nth=ordinal|final weekday of|in month",
        "nth=ordinal|final weekday month=month_of",
        "month=month_number month_mark of? nth=ordinal|final weekday",
        "month=month_number month_mark of? day|spoken_day day_mark",
        settled_by="itself",
    ),
    Rule(
        "named date",
        "date",
        f"{_DAY} ~ordinal_dot? dash|slash? month",
        f"month dash|slash? {_DAY}",
        "month the day=ordinal",
        settled_by="weekday",
    ),
    Rule(
        "days of a month",
        "date",
        f"day_word? {_DAY} ~ordinal_dot? range|dash the|day_word? last_day={_DAY} ~ordinal_dot? of? month",
        f"between the? {_DAY} ~ordinal_dot? and the? last_day={_DAY} ~ordinal_dot? of? month",
        settled_by="weekday",
        month_last=1,
    ),
    Rule(
        "loose named date",
        "date",
        "day=spoken_day month",
        "day=ordinal in month",
        "month day=spoken_day",
        f"month comma {_DAY}",
        "month=month_number month_mark day|spoken_day",
        doubtful=True,
        settled_by="year weekday",
    ),
    Rule(
        "numeric date",
        "date",
        "year dash month=month_number dash day",
        "year ~slash ~month=month_number ~slash ~day",
        "year ~dot month=month_number ~dot day",
        "day ~ordinal_dot month=month_number ~ordinal_dot year",
        "left=day ~slash ~right=day ~slash ~year|yy",
        "left=day slash right=day slash year",
        "left=day dash right=day dash year",
        "left=day ~dot ~right=day ~dot ~year",
    ),
    Rule(
        "short numeric date",
        "date",
        "day ~ordinal_dot ~month=month_number ~ordinal_dot ~year=yy",
        "day ~ordinal_dot month=month_number ~ordinal_dot",
        "left=day ~dash ~right=day ~dash ~year=yy",
        "left=day ~dot ~right=day ~dot ~year=yy",
        doubtful=True,
    ),
    Rule("spaced date", "date", "left=day right=day year|yy", "year month=month_number day", doubtful=True),
    Rule("slashed pair", "date", "left=day ~slash ~right=day", doubtful=True),
    Rule("dotted pair", "date", "day ~ordinal_dot ~month=month_number", doubtful=True, needs="clock"),
    Rule("packed date", "date", "yyyymmdd=yyyymmdd", doubtful=True),
    Rule("holiday", "date", "holiday", settled_by="year which shift"),
    Rule("relative day", "days", "days"),
    Rule("weekday", "weekday", "weekday", settled_by="week"),
    Rule("weekend", "weekday", "weekend", needs="which week"),
    Rule(
        "day of a month",
        "date",
        f"the|day_word? {_DAY} ~ordinal_dot|day_mark?",
        "the|day_word day=spoken_day",
        "day=spoken_day day_mark",
        needs="month_shift",
    ),
    Rule(
        "spoken day of a month", "date", "day=spoken_day", doubtful=True, settled_by="day_article", needs="month_shift"
    ),
    Rule("last day", "date", "day=final day_unit of month", settled_by="itself"),
    Rule("last day of a month", "date", "day=final day_unit", needs="month_shift"),
    Rule("nth weekday", "date", "nth=ordinal|final weekday", needs="month_shift"),
    Rule("numbered day", "date", f"day_word {_ANY_DAY}", doubtful=True, settled_by="itself"),
    Rule(
        "day",
        "date",
        "the day=ordinal",
        "the day ~ordinal_dot",
        f"{_ANY_DAY} day_mark",
        doubtful=True,
    ),
    Rule("ordinal", "date", "day=ordinal", "day ~ordinal_dot", doubtful=True, needs="weekday on"),
    # Clock times
    Rule(
        "clock",
        "clock",
        f"hour ~colon|dot ~minute=mm {_MARK}",
        f"hour ~colon|dot ~minute=mm ~colon ~second=mm {_MARK}",
        "hour ~colon ~minute=mm ~colon ~second=mm ~dot ~count",
        "before_hour? hour oclock",
        "hour minute=bare_minute|fraction minute_unit? gone",
        "hour ending minute=bare_minute|fraction minute_unit? gone",
        "hour less=bare_minute|fraction minute_unit? to_go",
        "hour ending less=bare_minute|fraction minute_unit? to_go",
        "hour oclock plus? minute=mm|spoken_minute minute_unit?",
        "hour ~hour_mark ~minute=fraction",
        "hour meridiem|period plus minute=fraction",
        "hour meridiem|period minus less=fraction",
        f"hour {_MARK}|meridiem|period minute=half_past minute_unit?",
        f"hour minute=half_past {_MARK}",
        "noon minute=half_past",
        *(f"between {start} and {end}" for start in _RANGE_STARTS for end in _RANGE_ENDS),
        "between hour and last_hour=hour oclock",
        "hour? noon",
        "noon hour hour_mark",
        *(f"noon plus {minutes}" for minutes in _MINUTES),
        *(f"noon minus {less}" for less in _LESS),
        f"hour plus minute=fraction {_MARK}",
        f"minute=fraction past hour|noon {_MARK}?",
        f"less=fraction to hour|noon {_MARK}?",
        f"minute minute_unit? past hour|noon {_MARK}?",
        f"minute minute_unit? past before_hour hour {_MARK}?",
        f"less=minute minute_unit? to before_hour hour {_MARK}?",
    ),
    Rule("half to", "clock", "hour=half_to", before_hour=-30),
    Rule(
        "into the hour",
        "clock",
        "minute=fraction hour=coming_hour",
        "minute minute_unit hour=coming_hour",
        before_hour=-60,
    ),
    Rule(
        "colon",
        "clock",
        "hour ~colon minute=mm ish?",
        "hour colon minute=mm",
        "hour ~colon ~minute=mm ~colon ~second=mm",
        doubtful=True,
        settled_by="at date",
    ),
    Rule(
        "marked hour",
        "clock",
        "hour hour_mark ish?",
        *(f"hour hour_mark plus|oh? {minutes}" for minutes in _MINUTES),
        "hour hour_mark oh minute",
        f"hour hour_mark minute minute_unit|minute_mark {_SECONDS}",
        f"hour hour_mark {_SECONDS}",
        *(f"hour {_MARK} minus {less}" for less in _LESS),
        "hour hour_mark less=minute minute_mark early",
        doubtful=True,
        settled_by="at",
    ),
    Rule("short of an hour", "clock", *(f"short_of {less} hour {_MARK}?" for less in _LESS), doubtful=True),
    Rule("h clock", "clock", "hour ~letter_h ~minute=mm", doubtful=True, settled_by="at"),
    Rule("h hour", "clock", "hour ~letter_h", doubtful=True, needs=_A_CLOCK),
    Rule("comma clock", "clock", "comma_clock hour ~comma ~minute=round_mm"),
    Rule("military", "clock", "hhmm military", doubtful=True),
    Rule("ish", "clock", "hour ~dash? ish", "hour ~dot ~minute=mm ish", "hhmm ish", doubtful=True),
    Rule(
        "spoken clock",
        "clock",
        f"less=round_minute to hour|noon {_MARK}?",
        f"less=minute minute_unit to hour|noon {_MARK}?",
        f"less=minute only_to hour|noon {_MARK}?",
        f"before_hour hour {_MARK}?",
        doubtful=True,
    ),
    Rule(
        "hour and fraction",
        "clock",
        "hour plus minute=fraction",
        "hour minute=half_past minute_unit?",
        "hour minus less=fraction",
        doubtful=True,
        settled_by=f"at {_A_DAY}",
    ),
    Rule(
        "span of hours",
        "clock",
        "from hour range|dash last_hour=hour hour_mark?",
        "between hour and last_hour=hour hour_mark?",
        doubtful=True,
    ),
    Rule("minutes to", "clock", "less=minute short_to hour", doubtful=True, needs="at"),
    Rule(
        "hour and spoken minutes",
        "clock",
        "hour ~dash? minute=spoken_minute minute_unit?",
        "hour oh minute",
        "hour plus minute=spoken_minute minute_unit?",
        doubtful=True,
        settled_by="at",
        needs=_A_CLOCK,
    ),
    Rule(
        "hour and minutes",
        "clock",
        "hour ~dot ~minute=mm",
        "hour minute=mm",
        *(f"hour meridiem? plus {minutes}" for minutes in _MINUTES),
        *(f"hour minus {less}" for less in _LESS),
        doubtful=True,
        needs=_A_CLOCK,
    ),
    Rule("dotted clock", "clock", "hour ~dot ~minute=round_mm", doubtful=True),
    Rule(
        "loose pair",
        "date",
        "day|spoken_day of month=month_number",
        "day=ordinal month=ordinal",
        "day=ordinal month=month_number ~ordinal_dot",
        "day ~ordinal_dot month=ordinal",
        doubtful=True,
        needs="weekday on",
    ),
    Rule("dashed pair", "date", "left=day ~dash|dot ~right=day", doubtful=True, needs="weekday on", loose=1),
    Rule("bare day", "date", "day|spoken_day", doubtful=True, needs="day_article"),
    Rule("day after a weekday", "date", "day|spoken_day", doubtful=True, follows="weekday", loose=1),
    Rule("clipped year", "year", "comma? year=clipped_year", follows="date"),
    Rule("bare hour", "clock", "hour", doubtful=True, needs=_A_CLOCK),
    Rule("hour with an ending", "clock", "hour=at_hour minute=half_past?", doubtful=True),
    Rule("ending", "ending", "ending", follows="clock until until_marked"),
    Rule("day end", "clock", "day_end", needs=_A_DAY),
    Rule("end of today", "clock", "day_end=end_of_day"),
    Rule("meridiem", "meridiem", "~dot? meridiem ish?", "~meridiem=meridiem_letter", follows="clock"),
    Rule("period", "period", "period", needs=f"clock {_A_DAY}"),
    Rule("daypart", "daypart", "daypart", needs=f"clock {_A_DAY}"),
    Rule(
        "zone",
        "zone",
        "open? zone",
        "open? zone=zone_code",
        "open? utc zone_sign=sign zone_hours=hour",
        "open? utc zone_sign=sign zone_hours=hour ~colon ~zone_minutes=mm",
        "open? utc zone_sign=sign zone_hhmm=hhmm",
        follows="clock meridiem period until until_marked",
    ),
    Rule(
        "iso zone",
        "zone",
        "~zone=zulu",
        "~zone_sign=sign ~zone_hours=mm ~colon ~zone_minutes=mm",
        "zone_sign=sign ~zone_hhmm=hhmm",
        follows="clock",
        iso=1,
    ),
    # The far end of a range may be too short to stand alone, and may say which half of the day the near end is in.
    Rule(
        "until a marked hour",
        "until_marked",
        f"{_TO_HOUR} {_MARK}? last_period=meridiem|period",
        f"{_TO_HOUR} {_MARK} {_LAST_MINUTES} last_period=meridiem|period",
        f"{_TO_HOUR} ~last_period=meridiem_letter",
        f"{_TO_HOUR} ~colon|dot ~last_minute=mm last_period=meridiem|period|meridiem_letter",
        f"{_TO_HOUR} ~colon ~last_minute=mm",
        f"{_TO_HOUR} ~colon|dot ~last_minute=mm {_MARK}",
        f"{_TO_HOUR} oclock {_LAST_MINUTES}?",
        "range|dash last_hhmm=hhmm last_period=meridiem|meridiem_letter",
        "range|dash last_noon=noon",
        needs="clock",
        follows="clock meridiem period",
    ),
    Rule(
        "until an hour",
        "until",
        f"{_TO_HOUR} ish?",
        f"{_TO_HOUR} last_minute=half_past",
        f"{_TO_HOUR} ~dot ~last_minute=round_mm",
        f"{_TO_HOUR} hour_mark|letter_h",
        f"{_TO_HOUR} hour_mark|letter_h {_LAST_MINUTES} minute_unit|minute_mark?",
        needs="clock",
        follows="clock meridiem period",
    ),
    Rule("until a packed hour", "until", "~dash ~last_hhmm=hhmm military?", follows="clock"),
    Rule(
        "until a day",
        "until_day",
        f"dash last_day={_DAY} day_mark?",
        "range the? last_day=numeral_ordinal",
        f"range last_day={_ANY_DAY} day_mark",
        "dash|range last_left=day ~slash ~last_right=day",
        f"~dash ~last_left=day ~slash|dot ~last_right=day ~slash|dot ~last_year={_YEAR}",
        follows="date",
    ),
    Rule("to a day", "until_day", f"range the? last_day={_DAY}", doubtful=True, follows="date"),
    # Parts that qualify a date
    Rule(
        "year",
        "year",
        "in|year_word? year year_mark?",
        "century and? year=spoken_year year_mark?",
        "century oh year=spoken_year",
        "century decade=spoken_year year=spoken_year year_mark",
        "century=era year=count year_mark",
        needs="date",
    ),
    Rule("packed clock", "clock", "hhmm", doubtful=True, needs="at meridiem period daypart weekday days until_marked"),
    Rule("lone packed clock", "clock", "hhmm=quarter_hhmm", doubtful=True),
    Rule("short year", "year", "comma|of? year=yy", doubtful=True, follows="date"),
    Rule("year shift", "year", "year_shift=year_shift", "in? year_shift=which year_unit", needs="date"),
    Rule("year shift after", "year", "year_unit year_shift=which_after|nearest_after", needs="date"),
    Rule(
        "month shift",
        "month_shift",
        "month_shift=month_shift",
        "any_month=any_month",
        "month_shift=which|nearest month_unit",
        "month_unit month_shift=which_after|nearest_after",
        needs="date",
    ),
    Rule(
        "week",
        "week",
        "week=week",
        "week=which|nearest week_unit",
        "week_unit week=which_after|nearest_after",
        needs="weekday",
    ),
    Rule("which", "which", "which", "nearest", needs="weekday date", leads=True),
    Rule("which after", "which", "which=which_after", "nearest=nearest_after", follows="weekday date"),
    # Distances from now, or from another date
    Rule("in", "shift", *(f"within about? {amount} from_now?" for amount in _AMOUNTS), doubtful=True, sign=1),
    Rule("hence", "shift", "count unit=unit_hence", *(f"hence about? {amount}" for amount in _AMOUNTS), sign=1),
    Rule("from now", "shift", *(f"{amount} from_now" for amount in _AMOUNTS), sign=1),
    Rule("later", "shift", *(f"now_on? {amount} later" for amount in _AMOUNTS), doubtful=True, sign=1),
    Rule("ago", "shift", *(f"{amount} ago" for amount in _AMOUNTS), *(f"back about? {a}" for a in _AMOUNTS), sign=-1),
    Rule("after", "shift", "count unit after", doubtful=True, needs=_A_DAY, sign=1, anchored=1),
    Rule("before", "shift", "count unit before", needs=_A_DAY, sign=-1, anchored=1),
    Rule("offset", "shift", "offset", needs=_A_DAY, leads=True, sign=1, anchored=1),
)
