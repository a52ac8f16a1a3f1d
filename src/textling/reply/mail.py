"""Finds what a sender wrote in an e-mail, among its greeting, its signature and the mail that it quotes."""

import re

_MOST_CHARACTERS = 100_000
"""Of a longer mail only the start is searched, so that it is refused quickly."""
_LONGEST_SIGNATURE = 12
# These are compiled on first use, since most messages have one line.
_NAME = r"(?:[ ,]+[\w'.&/-]+){0,4}"
_GREETING = (
    rf"(?i)(?:hi+|hey+|hiya|heya|hello+|dear|greetings|(?:good )?(?:morning|afternoon|evening|day)"
    rf"|to whom it may concern)\b{_NAME}[ ,.!:;)-]*"
)
_FAREWELL = (
    r"(?i)(?:(?:many|much|with|kind|kindest|best|warm|warmest|all the|very|yours|and|&) ){0,4}"
    r"(?:thanks|thank you|thx|ta|tia|cheers|regards|rgds|br|kr|wishes|best|sincerely|faithfully|truly"
    r"|respectfully|warmly|yours|appreciated)"
    r"(?: (?:so much|very much|a lot|again|in advance|for (?:your|the|any) (?:help|time)|(?:and|&)(?: \w+){1,2})){0,2}"
    r"(?:, (?-i:[A-Z])[\w'.-]*(?: [\w'.-]+)?)?(?:[\W_]|\bx+\b){0,8}"
)
# The set phrases that open and close a letter, when one has a line to itself. Only these words may follow one, since
# "sorry to bother you but my dad died" is the message.
_FILLER = "you|me|us|to|from|in|on|so|the|my|again|back|soon|quickly|last|below|reply|response|e-?mail|message|note"
_COURTESY = (
    r"(?i)(?:i |we |i am |i'm )?(?:just )?"
    r"(?:(?:hope|trust) (?:this|you|all|that|your|everything)\b[\w' -]{0,40}(?:well|good)"
    r"|(?:sorry|apologies) (?:to (?:bother|trouble|chase)|for (?:the (?:late|slow|delay|delayed)|bothering))"
    r"|thank(?:s| you) for (?:getting back|your (?:reply|response|e-?mail|message|patience)|the (?:quick|reply))"
    r"|look(?:ing)? forward to (?:hearing|your)|following up on my|writing to follow up"
    r"|(?:a )?quick (?:one|question)|please (?:advise|let me know)"
    rf"|any help (?:would be|is) (?:\w+ )?appreciated)(?: (?:{_FILLER})){{0,6}}[.,:!]*"
)
# What mail programs put before the mail that is answered, before a signature, or in place of one.
_END = (
    r"(?im)^(?:on .{4,200}(?:\n.{0,200})?\bwrote:[ \t]*$|-{2,} ?(?:original|forwarded) message|begin forwarded message"
    r"|from: .{1,200}\n(?:sent|date|to): |-- ?$|_{5,}$|(?:sent (?:from|via|using)|get outlook for) .{1,60}$)"
)


def own_words(text: str) -> str:
    """`text` without the frame of an e-mail. A message of one line, or of nothing but such a frame, stays whole."""
    if "\n" not in text:
        return text
    start = text[:_MOST_CHARACTERS].replace("\r\n", "\n").strip()
    written = start[: end.start()] if (end := re.compile(_END).search(start, 1)) else start
    lines = [line for line in map(str.strip, written.split("\n")) if line and not line.startswith(">")]
    if len(lines) > 1 and len(lines[0]) < 60 and re.fullmatch(_GREETING, lines[0]) and _is_address(lines[0]):
        del lines[0]
    for place in range(max(1, len(lines) - _LONGEST_SIGNATURE), len(lines)):
        if (
            len(lines[place]) < 80
            and re.fullmatch(_FAREWELL, lines[place])
            and not any(map(_goes_on, lines[place + 1 :]))
        ):
            del lines[place:]
            break
    lines = [line for line in lines if not re.fullmatch(_COURTESY, line)] or lines
    if len(text) > _MOST_CHARACTERS and not end:
        return text
    return "\n".join(lines) or text


def _is_address(line: str) -> bool:
    """Tells "Hi support team," from "hey the cat died"."""
    words = line.split()
    return len(words) <= 2 or line.endswith((",", ":")) or words[-1][0].isupper() or words[-1].startswith("team")


def _goes_on(line: str) -> bool:
    """A question, a postscript or a sentence after "thanks" is more of the message. A legal notice is not."""
    if re.search(r"(?i)confidential|intended (?:only |solely )?(?:for|recipient)|privileged|before printing", line):
        return False
    words = [word for word in line.split() if word.islower() and word.isalpha()]
    return line.endswith("?") or line.upper().startswith(("PS", "P.S")) or len(words) >= 4
