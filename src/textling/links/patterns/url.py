"""Web addresses, with a scheme or without.

linkify-it supplies the top-level domains and the rules for brackets, quotes and punctuation in a path. The search
and the host are read here, because it links file names and cannot end a link inside unspaced text.
"""

import re
from collections.abc import Iterator

from textling.links.lazy import lazy, module, regex
from textling.links.link import Context, Link
from textling.links.patterns import hosts
from textling.links.patterns.cues import fold, word_list
from textling.links.patterns.hosts import DIRECTION_CONTROLS, INVISIBLE, IPV4, LONGEST_HOST, MARKS, PICTURES, ZONES
from textling.text.scripts import UNSPACED

LONGEST_PATH = 10_000

_ANCHOR = regex(r"://|\.(?<=[^\s.]\.)(?:[^\W\d_]{2}|[^\x00-\x7f\s]|(?<=www\.)\w|[0-9]{1,3}\.[0-9]{1,3}\.[0-9])")
_SCHEME = regex(r"(?:https?|(?<![a-z])s?ftps?)\Z", re.IGNORECASE | re.ASCII)
_LABELS = regex(r"(?:\.[\w-]++)++", re.ASCII)
_PORT = regex(r":([0-9]+)")
_PATH_START = ("/", "?", "#")
_CLOSING_MARKS = ".,;:!?"
_EMPHASIS = "*_~`|"
_USER = regex(r"[^\s/?#<>\"()\[\],;\u3000-\u303f\uff0c]{1,256}@(?=[\w\[])")
_UNSPACED = regex(f"[{UNSPACED}]")
# Read backwards from the first dot. Where a name in an unspaced script starts, nothing shows.
_LABEL = regex(rf"(?:[^\W{UNSPACED}]|[_{MARKS}-]|[{INVISIBLE}]+(?=[^\W{UNSPACED}]))+|[\ufe0f{PICTURES}]+(?!\S)")
_EMOJI_IN_NAME = regex(rf"[^\W{UNSPACED}](?:(?![←-⇿➔-➿⬅-⬇▶👆-👉🔗🌐])[{PICTURES}\ufe0f\u200d])+\Z")
_NEVER_IN_PATH = regex(f"[\\s<>`\ud800-\udfff\ufffc\ufffd{PICTURES}]|[,;](?=https?://)")
# linkify-it ends a path at all other punctuation, but page titles hold these between their words.
_TITLE_MARK = regex(r"[\u2010-\u2013\u2019\u00b7\u30fb](?=[^\W_])")
_TRAILING_INVISIBLE = regex(f"[{INVISIBLE}\ufe0f]")
_DIRECTION_CONTROL = regex(f"[{DIRECTION_CONTROLS}]")
_LINKIFY_IT = lazy(lambda: module("linkify_it").REBuilder({"max_length": LONGEST_PATH}))
_PATH: re.Pattern[str] = lazy(lambda: _LINKIFY_IT.get_path())
_IPV6: re.Pattern[str] = lazy(lambda: _LINKIFY_IT.get_ipv6_url_host())


def find_urls(text: str, context: Context) -> Iterator[Link]:
    """The web addresses in a text."""
    position = taken = 0
    while anchor := _ANCHOR.search(text, position):
        if anchor[0] == "://":
            link, position = _with_scheme(text, anchor.start(), taken), anchor.end()
        else:
            link, position = _without_scheme(text, anchor.start(), taken, context)
        if link is not None:
            position = taken = link.end
            if len(link.text) < LONGEST_PATH:  # Beyond it the path is cut short, and would open the wrong page.
                yield link


def _with_scheme(text: str, colon: int, taken: int) -> Link | None:
    scheme = _SCHEME.search(text, max(colon - 5, taken), colon)
    if scheme is None:
        return None
    user = _USER.match(text, colon + 3)
    host_start = user.end() if user else colon + 3
    ipv6 = _IPV6.match(text, host_start)
    host = ipv6[0] if ipv6 else hosts.read_host(text, host_start)
    if not host or (not ipv6 and "." not in host and not host.isascii()):
        return None
    end = _end(text, scheme.start(), host_start + len(host))
    if end is None:
        return None
    prefix = f"{scheme[0].lower()}://{user[0] if user else ''}"
    # FTP sites are entered by a user name; on the web it serves to pass for the host.
    misleads = user is not None and (prefix.startswith("http") or "." in user[0])
    warning = f"The real host is {hosts.to_ascii(host)}, not the name before the @." if misleads else None
    return _link(text, scheme.start(), end, prefix, host, text[host_start + len(host) : end], 1.0, warning)


def _without_scheme(text: str, dot: int, taken: int, context: Context) -> tuple[Link | None, int]:
    """The link around a dot, if any, and the offset from which to search on."""
    if text.startswith("www.", dot + 1):  # "have a look.www.example.com"
        return None, dot + 1
    start = _name_start(text, dot, taken)
    # "ok.明天见" is a full stop, and would otherwise be read to its end from every dot.
    is_full_stop = _UNSPACED.match(text, dot + 1) and not text.startswith(ZONES.unspaced, dot + 1)
    if start == dot or (is_full_stop and text[start:dot] != "www"):
        return None, dot + 1
    host = hosts.read_host(text, start)
    host_end = start + len(host)
    if host_end <= dot + 1:  # Too long for a name, and so is the rest of it.
        return None, rest_of_name.end() if (rest_of_name := _LABELS.match(text, dot)) else dot + 1
    is_ip = IPV4.fullmatch(host) is not None
    if not is_ip and not hosts.is_zone(host.rpartition(".")[2]):
        # In unspaced text the next name may start inside what was just read.
        return None, host_end if host.isascii() else dot + 1
    if _is_part_of_something_else(text, start, host_end) or _may_start_earlier(text, start, host):
        return None, host_end
    end = _end(text, start, host_end)
    if end is None:
        return None, host_end
    if text.startswith(("?", "#"), host_end) and "=" not in text[host_end:end]:
        end = host_end  # "seen example.com?so good"
    rest = text[host_end:end]
    before = fold(text[max(start - 40, 0) : start])
    if is_ip:
        is_site = bool(rest) or _is_ip_address(host, before)
    else:
        is_site = _is_site(host, rest, before, text[end : end + 2], context)
    if not is_site:
        return None, host_end
    return _link(text, start, end, "http://" if is_ip else "https://", host, rest, 0.9, None), end


def _name_start(text: str, dot: int, taken: int) -> int:
    """Where the host name starts whose first dot that is followed by letters stands at `dot`."""
    backwards = text[max(dot - LONGEST_HOST, taken) : dot][::-1]
    length = 0
    label = _LABEL.match(backwards)
    while label is not None:
        length = label.end()
        label = _LABEL.match(backwards, length + 1) if backwards.startswith(".", length) else None
    name = backwards[:length][::-1]
    return dot - len("www" if name.endswith(".www") else name.lstrip("-_"))


def _is_part_of_something_else(text: str, start: int, end: int) -> bool:
    """Whether the name belongs to an e-mail address, a handle, a tag, a file's path or a line of code."""
    before = text[max(start - 2, 0) : start]
    if before.endswith(("@", "#", "$", "%", "\\", "/.", "/-")) or text.startswith(("@", "()", "=", "+"), end):
        return True
    if before.endswith("/"):
        # "example.com/example.org" is read as one link, so only "a.txt/b.com" and "w/example.com" come here.
        return not text.startswith("www.", start) and text[max(start - 3, 0) : start].lower().strip() != "w/"
    return before.endswith("_") and not text.startswith("_", end)


def _may_start_earlier(text: str, start: int, host: str) -> bool:
    """Whether the name may be the end of one with an emoji. In "my😀shop.com" nothing shows which is meant."""
    if not start or text[start - 1].isascii() or not _EMOJI_IN_NAME.search(text, max(start - 9, 0), start):
        return False
    return host.lower().partition(".")[0] not in {"www", *ZONES.famous_names}


def _is_ip_address(host: str, before: str) -> bool:
    """Tell 192.168.0.1 from version 1.2.0.4 and from the phone number 22.33.44.55."""
    parts = host.split(".")
    if word_list("hosts", "version_cues").within(before) or parts[0] == "0":
        return False
    if all(len(part) == 1 for part in parts):
        return len(set(parts)) <= 2  # as the public name servers are: 8.8.4.4
    return any(len(part) != 2 for part in parts)


def _is_site(host: str, rest: str, before: str, after: str, context: Context) -> bool:
    """Tell a site from a file name ("notes.md") and from a missing space ("home safe.Love to the kids")."""
    *names, written_zone = host.split(".")
    name, zone = fold(names[-1]), written_zone.lower()
    if names[0].lower() == "www":
        return len(names) > 1
    if "_" in name or host.lower() in ZONES.not_sites:
        return False
    starts_sentence = written_zone.istitle() or (written_zone.isupper() and names[-1].islower())
    if zone in ZONES.classic or not zone.isascii() or zone.startswith("xn--"):
        return not (starts_sentence and zone != "com" and name in ZONES.common_words)
    if len(names) > 1 and name in ZONES.second_level:
        return True
    if starts_sentence or (name.isdigit() and len(name) <= 2 and not rest):
        return False
    if len(rest) > 1 or name in ZONES.famous_names:
        return name not in ZONES.common_words or not rest[1:].isalpha() or zone not in ZONES.words
    announced = word_list("hosts", "site_cues").ends_at(before, len(before))
    at_home = zone.upper() == context.region
    if zone in ZONES.file_extensions:
        return at_home or (announced and name not in ZONES.common_words)
    introduced = word_list("hosts", "prepositions").ends_at(before, len(before))
    if zone not in ZONES.words and (len(zone) == 2 or zone in ZONES.popular):
        if len(name) > 1 and name in ZONES.common_words:  # "good night.tc"
            return announced or introduced or at_home
        # "p.s.co" and "b.sc" are abbreviations.
        return len(name) > 1 or len(names) == 1
    if name in ZONES.common_words or len(name) == 1:
        return False
    if announced or not name.isalpha():
        return True
    sentence_runs_on = after[:1] in ("'", "’") or (after[:1] == " " and after[1:].isalnum())
    if len(zone) == 2:
        return at_home or introduced or not sentence_runs_on
    return not sentence_runs_on and (introduced or not before.strip())


def _end(text: str, start: int, host_end: int) -> int | None:
    """Where the link ends, after its port and path; None if the port is impossible."""
    path_start = host_end
    if port := _PORT.match(text, host_end):
        if len(port[1]) > 5 or int(port[1]) > 65535:
            return None
        path_start = port.end()
    if not text.startswith(_PATH_START, path_start):
        return path_start
    path = _read_path(text, path_start)
    opening = text[start - 1 : start]
    if opening == "<":  # Slack writes <address|label>.
        path = path.partition("|")[0]
    if opening and opening in _EMPHASIS + "'\"":
        path = path.rstrip(_CLOSING_MARKS).removesuffix(opening).rstrip(opening if opening in _EMPHASIS else "")
    path = path.rstrip(_CLOSING_MARKS + "*")
    if "/wiki/" not in path and path.endswith(("'s", "’s")):
        path = path[:-2]
    return path_start + len(path)


def _read_path(text: str, start: int) -> str:
    # Cutting first keeps a run of glued links from being read to its end once for each of them.
    path, length = "", 64
    while len(path) < LONGEST_PATH:
        piece = text[start : start + length]
        stop = _NEVER_IN_PATH.search(piece)
        path = _before_prose(piece[: stop.start()] if stop else piece)
        end = _path_length(path)
        # An open bracket may yet be closed by text beyond the piece.
        unsettled = end > length // 2 or (path[end : end + 1] in tuple("([{\"'") and length < 1024)
        if len(path) < length or not unsettled:
            path = path[:end]
            break
        length *= 4
    # A right-to-left mark or an override's end after the link is the surrounding text's.
    while path and not path[-1].isascii() and _TRAILING_INVISIBLE.match(path[-1]) and path[-1] != "\u202e":
        path = path[:-1]
    return path


def _path_length(path: str) -> int:
    match = _PATH.match(path if path.isascii() else _TITLE_MARK.sub("-", path))
    return match.end() if match else 0


def _before_prose(path: str) -> str:
    """Cut a path where unspaced prose takes over: in "/a1です", but not in "/wiki/東京" or "?q=東京"."""
    first = None if path.isascii() else _UNSPACED.search(path)
    if first is None or "/wiki/" in path[: first.start()]:
        return path
    head = path[: first.start()]
    starts_a_particle = "\u3041" <= first[0] <= "\u3096" and head.endswith("/")
    return path if head[-1] in "/=#_-+" and not starts_a_particle else head


def _link(text: str, start: int, end: int, prefix: str, host: str, rest: str, score: float, why: str | None) -> Link:
    if not rest.isascii() and _DIRECTION_CONTROL.search(rest):
        why = why or "The address holds characters that reorder it on the screen."
    why = why or hosts.host_warning(host)
    value = prefix + host.lower() + rest
    return Link(start, end, text[start:end], "url", score, value, uri=prefix + hosts.to_ascii(host) + rest, warning=why)
