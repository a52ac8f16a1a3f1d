"""Chooses the actions of a conversation: the newest turn's first, and within a turn the most pressing."""

from collections.abc import Collection, Iterator, Sequence
from datetime import datetime

from textling.links.actions.calendar import calendar_action
from textling.links.actions.events import find_events
from textling.links.actions.turn import Turn
from textling.links.lazy import regex
from textling.links.link import Action, Link
from textling.links.patterns.cues import read_table
from textling.links.phones import takes_texts
from textling.links.providers import Providers
from textling.text.controls import printable

_ORDER = ("copy", "titled event", "asked for", "track", "event", "map", "call", "email", "text", "open")
_OLDEST_LINK, _OLDEST_EVENT = 4, 8
_COPIED = {"otp": "Copy {}", "iban": "Copy IBAN", "card": "Copy card number"}
_LONGEST_TITLE = 40
_ASKING_REACH = 80
_BARE_CODE = regex(r"(?:[^\W\d]{1,6}[ ,']{1,2}){0,4}([0-9]{4,8})[\s.!]{0,3}")


def choose_actions(
    turns: Sequence[Turn], providers: Providers, now: datetime, k: int, types: Collection[str] | None
) -> list[Action]:
    """The best `k` actions of turns that are in order and whose links have their URIs."""
    ranked: list[tuple[int, str, Action]] = []
    events = find_events(turns, now)
    standing = [event for event in events if event.is_worth_adding(now.date())]
    for event in standing[-k:] if types is None or "datetime" in types else ():
        if event.age <= _OLDEST_EVENT and (action := calendar_action(event, providers, now)):
            ranked.append((event.age, "titled event" if event.title else "event", action))
    superseded: set[str] = set()
    withdrawn: set[str] = set()
    for turn in reversed(turns[-1 - _OLDEST_LINK :]):
        found = turn.links
        if not found and turn.age + 1 < len(turns) and (types is None or "otp" in types):
            found = _code_in_answer(turns[-2 - turn.age], turn)
        withdrawn.update(link.value for link in found if turn.withdraws(link))
        if any(turn.age in (event.off or ()) for event in events):
            found = [link for link in found if link.type != "address"]
        # One has no use for one's own number or link, but may for the place that one named.
        links = [link for link in found if not link.warning and (not turn.mine or link.type == "address")]
        links = [link for link in links if link.value not in withdrawn]
        for link in links:
            if link.type not in superseded:
                ranked += [(turn.age, _urgency(turn, link, action), action) for action in _actions_of(link)]
        superseded.update(link.type for link in links)
        superseded.update(kind for kind in read_table("actions")["taken_back"] if turn.says(f"taken_back.{kind}"))
    ranked.sort(key=lambda entry: (entry[0], _ORDER.index(entry[1])))
    return list({(action.type, action.value): action for _, _, action in ranked}.values())[:k]


def _code_in_answer(question: Turn, answer: Turn) -> list[Link]:
    """The code in "it's 5521", which only the question shows to be one."""
    code = _BARE_CODE.fullmatch(answer.folded)
    return [Link(*code.span(1), code[1], "otp", 0.8, code[1])] if code and question.says("code") else []


def _actions_of(link: Link) -> Iterator[Action]:
    def action(kind: str, title: str, uri: str | None = link.uri) -> Action:
        title = " ".join(printable(title).split())
        return Action(
            kind, title if len(title) <= _LONGEST_TITLE else f"{title[: _LONGEST_TITLE - 1]}…", link.value, uri
        )

    if link.type in _COPIED:
        yield action("copy", _COPIED[link.type].format(link.value))
    elif link.uri is None or link.type == "datetime":
        return
    elif link.type == "phone":
        yield action("call", f"Call {link.text}")
        if link.detail is None and takes_texts(link.value):
            yield action("text", f"Text {link.text}", f"sms:{link.value}")
    elif link.type == "email":
        yield action("email", f"Email {link.value}")
    elif link.type == "address":
        yield action("map", f"Map {link.value}")
    elif link.type == "flight":
        yield action("track", f"Track flight {link.value}")
    elif link.type == "tracking":
        yield action("track", f"Track {link.detail or 'the'} parcel")
    else:
        yield action("open", f"Open {_site(link) if link.type == 'url' else link.text}")


def _site(link: Link) -> str:
    """A URL's host. A long one loses its start, for its end says whose it is."""
    host = link.value.split("/")[2].split("?")[0].split("#")[0].rpartition("@")[2].removeprefix("www.")
    room = _LONGEST_TITLE - len("Open …")
    return host if len(host) <= room else f"…{host[-room:]}"


def _urgency(turn: Turn, link: Link, action: Action) -> str:
    """The action's place in `_ORDER`: "text me" puts texting before calling, and "don't call" does not ask."""
    if action.type not in ("call", "text", "email"):
        return action.type
    asking = turn.last(f"asking.{action.type}", (max(link.start - _ASKING_REACH, 0), link.end + _ASKING_REACH))
    return "asked for" if asking >= 0 and not turn.ends_at("not", asking) else action.type
