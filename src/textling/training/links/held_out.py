"""Test messages: addresses that training never saw, in sentences that no training template makes."""

from random import Random

from textling.evaluation.links_data import Message
from textling.files import read_toml
from textling.training.links.grammar import Grammar, parse_rules
from textling.training.links.pieces import Pieces
from textling.training.links.synthesis import Synthesizer
from textling.training.recipe import RECIPES

SENTENCES = RECIPES / "links" / "held_out.toml"
_TYPES = frozenset({"address", "phone"})
_MESSAGES = {"address": 50, "phone": 15, "reference": 15}
"""For each sentence of a rule."""


def held_out_messages(synthesizer: Synthesizer, pieces: Pieces) -> list[Message]:
    """The same messages every time. Addresses are as their lists have them; without lists there are none."""
    rng, messages = Random(0), []
    for code, table in read_toml(SENTENCES).items():
        if code not in synthesizer.languages:
            continue
        addresses = pieces.held_out_addresses.get(synthesizer.languages[code].script, [])
        trained = synthesizer.grammars[code]
        for kind, templates in parse_rules(table).items():
            if kind == "address" and not addresses:
                continue
            for template in templates * _MESSAGES[kind]:
                rules = {**trained.rules, "held_out": [template]}
                if addresses:
                    rules["address"] = [[synthesizer.mark("address", rng.choice(addresses))]]
                text = Grammar(rules, trained.functions).say("held_out", rng)
                messages.append(synthesizer.unmark(text, code)._replace(types=_TYPES))
    return messages
