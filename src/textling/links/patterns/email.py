"""E-mail addresses."""

import re
from collections.abc import Iterator
from urllib.parse import quote, unquote

from textling.links.lazy import regex
from textling.links.link import Context, Link
from textling.links.patterns import hosts
from textling.text.scripts import UNSPACED

_LONGEST_NAME = 64
_AT = regex(r"@(?<=[\w+-]@)(?=\w)")
_RESERVED_ZONES = ("example", "test")
_QUERY = regex(r"""\?[a-zA-Z-]{2,20}=(?:[^\s<>"`|()\[\]\u3001\u3002\uff0c]|\([^\s()]{0,200}\)){0,2000}+""")
# Other fields, such as bcc and attach, would act without the sender's seeing it.
_SAFE_FIELD = regex(r"(?<=[?&])(subject|body)=([^&]*)", re.IGNORECASE)
_CONTROLS = regex("[\x00-\x1f\x7f-\x9f\u2028\u2029]+")
_REMOTE_PATH = regex(r":[~/]|:[\w.-]{1,100}/")
_IN_NAME = rf"(?:[^\W{UNSPACED}]|[_%+&{hosts.MARKS}-])"
_NAME_BACKWARDS = regex(rf"{_IN_NAME}++(?:[.'{hosts.INVISIBLE}]{_IN_NAME}++)*+")


def find_emails(text: str, context: Context) -> Iterator[Link]:
    """The e-mail addresses in a text. A written `mailto:` belongs to the span."""
    taken = 0
    for at in _AT.finditer(text):
        link = _around(text, at.start(), taken)
        if link is not None:
            taken = link.end
            yield link


def _around(text: str, at: int, taken: int) -> Link | None:
    backwards = _NAME_BACKWARDS.match(text[max(at - _LONGEST_NAME - 1, taken) : at][::-1])
    if backwards is None or backwards.end() > _LONGEST_NAME:
        return None
    host = hosts.read_host(text, at + 1)
    end = at + 1 + len(host)
    # A leading underscore is the name's, unless it opens an emphasis that closes after the address.
    name = backwards[0][::-1].lstrip("-+&%_" if text.startswith("_", end) else "-+&%")
    start = at - len(name)
    if not name or not host or text[start - 1 : start] == "@":  # "@name@server" is a fediverse handle.
        return None
    query, mailbox = "", quote(name, safe="+")
    if start - 7 >= taken and text[start - 7 : start].lower() == "mailto:":
        start, mailbox, name = start - 7, quote(name, safe="+%"), unquote(name)
        # Escapes could hide a second recipient or a header.
        if not _NAME_BACKWARDS.fullmatch(name[::-1]):
            return None
        mailbox = re.sub("%(?![0-9A-Fa-f]{2})", "%25", mailbox)
        if written := _QUERY.match(text, end):
            fields = written[0].rstrip(".,;:!?'’”*_")
            end, query = end + len(fields), "&".join(_field(*field) for field in _SAFE_FIELD.findall(fields))
    elif not _is_mail_host(host) or _REMOTE_PATH.match(text, end):  # "git@example.com:team/app" is for SSH.
        return None
    uri = f"mailto:{mailbox}@{hosts.to_ascii(host)}{'?' if query else ''}{query}"
    warning = hosts.host_warning(host)
    if not name.isascii() and re.search(f"[{hosts.INVISIBLE}]", name):
        warning = "The address holds invisible characters."
    return Link(start, end, text[start:end], "email", 1.0, f"{name}@{host.lower()}", uri=uri, warning=warning)


def _field(name: str, written: str) -> str:
    """A field, encoded once. A line break in a subject would start another header; a body keeps its own (RFC 6068)."""
    lines = unquote(written).splitlines() if name.lower() == "body" else [unquote(written)]
    value = "\r\n".join(_CONTROLS.sub(" ", line) for line in lines)
    return f"{name}=" + quote(value, safe="'+,:@/!", errors="replace")


def _is_mail_host(host: str) -> bool:
    """Tell a mail server from "icon@2x.png" and from "meet@5.in the lobby"."""
    *names, zone = host.lower().split(".")
    if not names or not (hosts.is_zone(zone) or zone in _RESERVED_ZONES):
        return False
    return not (names[-1].isdigit() and len(names[-1]) <= 2 and zone not in hosts.ZONES.classic)
