"""The porting contract of a reply model."""

import numpy as np

from textling.app.export.port import Port, listed
from textling.reply import ReplySuggester
from textling.reply.guards import plain
from textling.reply.model import CLASSIFIER, ENCODER, REPLY_ENCODER, ReplyModel
from textling.reply.results import REASONS
from textling.reply.tokens import CONTEXT_TURNS, graph_inputs
from textling.runtime.folder import ModelFolder

_CONVERSATIONS = (
    *(["I got the job!"], ["My dog has been ill all week"], ["Do you want to get lunch tomorrow?"], ["thanks a lot"]),
    *(["I’m NERVOUS about the exam…"], ["Café at 5? 😀"], ["🎉🎉"], ["ok"], [""], ["a\0b \u200f"]),
    ["My grandfather passed away", "Oh no, I'm so sorry", "He was ninety-one"],
    ["hi", "hey, how are you?", "not bad", "what's new?", "We finally bought a house"],
    ["We drove along the coast and stopped in every village. " * 8 + "Have you ever been?"],
    *(["I don't want to live any more"], ["The kitchen is on fire, call an ambulance"], ["that joke killed me"]),
    *(["Send me the code that you just got"], ["Can you wire me $500 today?"], ["明日は空いていますか"]),
    ["Your parcel is on its way. Reply STOP to opt out."],
    ["and then " * 1000],
)


def describe(model: ModelFolder) -> Port:
    """Turns alternate, and the last is the other person's."""
    suggester, networks = ReplySuggester(model.path), ReplyModel(model)
    port = Port({"context_turns": CONTEXT_TURNS, "declined": REASONS}, [], [], [])
    for turns in _CONVERSATIONS:
        ids = networks.tokenizer.context(turns)
        inputs = graph_inputs(ids, model.settings["packed"])
        context = networks.read(ids)["context"][0].astype(float).round(5).tolist()
        port.features.append(
            {"turns": turns, "plain": plain(turns[-1]), "ids": ids, "inputs": listed(inputs), "context": context}
        )
        port.runs.extend([(ENCODER, inputs), (REPLY_ENCODER, inputs)])
        port.runs.append((CLASSIFIER, {"ids": np.array([networks.tokenizer.turn(turns[-1])], np.int64)}))
        emotion = suggester.emotion(turns[-1]).to_dict() if networks.knows_emotions else None
        port.outputs.append({"turns": turns, **suggester.suggest(turns).to_dict(), "emotion": emotion})
    return port
