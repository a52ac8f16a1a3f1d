"""Prints each feature's results: for a person in a terminal, and as plain lines in a pipe."""

import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import textling
from textling.app.console import in_terminal, print_json, terminal
from textling.text.controls import printable

if TYPE_CHECKING:
    from textling import Action, EmojiSuggestion, Link, Replies

_ROW = 12


def show_message(message: str, locale: str | None = None, as_json: bool = False) -> None:
    """Print the emoji, replies, actions and links of a message."""
    linkifier = textling.Linkifier(locale=locale)
    links, actions = linkifier.find(message), linkifier.actions(message)
    emoji, replies = textling.EmojiSuggester(prepare=False).suggest(message), textling.ReplySuggester().suggest(message)
    if as_json:
        results: dict[str, Sequence[Any]] = {"emoji": emoji, "replies": replies, "actions": actions, "links": links}
        print_json({name: [result.to_dict() for result in found] for name, found in results.items()})
        return
    _heading("Emoji")
    show_emoji(emoji)
    _heading("\nReplies")
    show_replies(replies)
    if actions:
        _heading("\nActions")
        show_actions(actions)
    _heading("\nLinks")
    if not in_terminal():
        print(printable(message) if links else "No links.")
    show_links(message, links)


def show_emoji(suggestions: Sequence["EmojiSuggestion"], scores: bool = False, as_json: bool = False) -> None:
    """Print a panel of rows in a terminal and one line in a pipe, unless the options ask for another form."""
    forms = [suggestion.emoji for suggestion in suggestions]
    if as_json:
        print_json([suggestion.to_dict() for suggestion in suggestions])
    elif scores:
        for suggestion in suggestions:
            print(f"{suggestion.emoji}\t{suggestion.score:.4f}")
    elif in_terminal():
        for start in range(0, len(forms), _ROW):
            print("  " + "  ".join(forms[start : start + _ROW]))
    else:
        print(" ".join(forms))


def show_replies(replies: "Replies") -> None:
    """Print a reply a line. In a pipe, the reason for having none goes to standard error."""
    if replies.declined:
        note = printable(f"No reply suggested: {replies.reason}.")
        if in_terminal():
            terminal().print(note, style="dim")
        else:
            print(note, file=sys.stderr)
    for number, each in enumerate(replies, 1):
        line = printable(" ".join(str(each).splitlines()))
        print(f"{number}. {line}" if in_terminal() else line)


def show_actions(found: Sequence["Action"]) -> None:
    """Print an action a line: in a terminal its title as a link, in a pipe its fields with tabs between them."""
    if not in_terminal():
        for action in found:
            print("\t".join(map(_one_line, (action.type, action.title, action.value, action.uri or ""))))
        return
    from rich.text import Text

    if not found:
        terminal().print("No actions.", style="dim")
    for number, action in enumerate(found, 1):
        details = [action.value[:16].replace("T", " "), action.place] if action.ics else []
        title = (action.title, f"cyan underline link {action.uri}" if action.uri else "cyan bold")
        terminal().print(Text.assemble(f"{number}. ", title, (f"  {', '.join(filter(None, details))}".rstrip(), "dim")))


def show_links(text: str, links: Sequence["Link"]) -> None:
    """Print a message's links: in a terminal the message and a list, in a pipe one tab-separated line a link."""
    if not in_terminal():
        for link in links:
            print("\t".join(map(_one_line, (link.type, link.text, link.value, link.uri or "", link.warning or ""))))
        return
    from rich.text import Text

    console = terminal()
    if not links:
        console.print("No links.", style="dim")
        return
    # Rich decides whether this terminal takes styles and hyperlinks at all.
    message = Text(printable(text))
    for link in links:
        message.stylize(_style(link), link.start, link.end)
    console.print(message)
    width = max(len(link.type) for link in links)
    for link in links:
        note = link.warning or link.detail
        console.print(
            Text.assemble(
                (f"  {link.type:{width}}  ", "dim"),
                (_one_line(link.value), _style(link)),
                (f"  {_one_line(note)}" if note else "", "red" if link.warning else "dim"),
            )
        )


def _style(link: "Link") -> str:
    if link.warning:
        return "red strike"
    return f"cyan underline link {link.uri}" if link.uri else "cyan bold"


def _one_line(text: str) -> str:
    return " ".join(printable(text).split())


def _heading(title: str) -> None:
    if in_terminal():
        terminal().print(title, style="bold")
    else:
        print(title, flush=True)
