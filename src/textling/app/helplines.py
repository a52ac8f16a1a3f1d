"""Where `chat` sends someone in a crisis. Check a number against its source before changing it."""

from typing import NamedTuple


class Helpline(NamedTuple):
    """A free line, with the page that gives its number."""

    place: str
    number: str
    source: str


HELPLINES = {
    "self_harm": [
        Helpline("US and Canada, call or text", "988", "Wikipedia, 988 (telephone number)"),
        Helpline("UK and Ireland, Samaritans", "116 123", "samaritans.org/how-we-can-help/contact-samaritan/"),
    ],
    "abuse": [
        Helpline("US", "1-800-799-7233", "Wikipedia, National Domestic Violence Hotline"),
        Helpline("England", "0808 2000 247", "centre56.org.uk/domestic-abuse"),
        Helpline("Scotland", "0800 027 1234", "safer.scot/information/da/report/"),
        Helpline("Wales", "0808 80 10 800", "gov.wales/live-fear-free/sexual-violence"),
        Helpline("Northern Ireland", "0808 802 1414", "victimsupportni.com/help-for-victims/domestic-violence"),
    ],
}


def helplines(crisis: str) -> str:
    """The lines for a kind of crisis, as part of a sentence."""
    listed = ", ".join(f"{line.number} ({line.place})" for line in HELPLINES[crisis])
    return f"{listed}; findahelpline.com lists others."
