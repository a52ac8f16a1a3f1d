"""The porting contract of a reply model."""

import numpy as np

from textling.app.export.port import Port, listed
from textling.reply import ReplySuggester, tokens
from textling.reply.conversation_model import ConversationModel
from textling.reply.guards import plain
from textling.reply.model import ENCODER, open_model
from textling.reply.pieces import Kind, graph_inputs, last_window
from textling.reply.results import REASONS
from textling.reply.turn_model import CLASSIFIER, REPLY_ENCODER, TurnModel
from textling.reply.turns import QUIET_TURNS
from textling.runtime.folder import ModelFolder
from textling.text.turns import RECENT_TURNS, Message, read_turns

_CONVERSATIONS = (
    *(["I got the job!"], ["My dog has been ill all week"], ["Do you want to get lunch tomorrow?"], ["thanks a lot"]),
    *(["I’m NERVOUS about the exam…"], ["Café at 5? 😀"], ["🎉🎉"], ["ok"], [""], ["a\0b \u200f"]),
    ["My grandfather passed away", "Oh no, I'm so sorry", "He was ninety-one"],
    ["hi", "hey, how are you?", "not bad", "what's new?", "We finally bought a house"],
    ["We drove along the coast and stopped in every village. " * 8 + "Have you ever been?"],
    *(["I don't want to live any more"], ["The kitchen is on fire, call an ambulance"], ["that joke killed me"]),
    *(["Send me the code that you just got"], ["Can you wire me $500 today?"], ["明日は空いていますか"]),
    ["Your parcel is on its way. Reply STOP to opt out."],
    ["I have decided to end my life", "Where are you?", "Thanks for everything"],
    *(["Hi there, pizza or thai?"], ["and then " * 1000]),
)


def describe(folder: ModelFolder) -> Port:
    """Turns alternate, and the last is the other person's."""
    suggester, model = ReplySuggester(folder.path), open_model(folder)
    constants = {"quiet_turns": QUIET_TURNS, "recent_turns": RECENT_TURNS, "declined": REASONS}
    port = Port(constants | {"kinds": {kind.name: kind.value for kind in Kind}}, [], [], [])
    for turns in _CONVERSATIONS:
        messages = read_turns(turns) or [Message("")]
        if isinstance(model, TurnModel):
            inputs = tokens.graph_inputs(model.tokenizer.context([m.text for m in messages]), folder.settings["packed"])
            port.runs.append((CLASSIFIER, {"ids": np.array([model.tokenizer.turn(turns[-1])], np.int64)}))
        else:
            assert isinstance(model, ConversationModel)
            inputs = graph_inputs(last_window(model.text.conversation(messages)))
        context = model.context_vector(messages).astype(float).round(5).tolist()
        port.features.append({"turns": turns, "plain": plain(turns[-1]), "inputs": listed(inputs), "context": context})
        port.runs.extend([(ENCODER, inputs), (REPLY_ENCODER, inputs)])
        emotion = suggester.emotion(turns[-1]).to_dict() if model.knows_emotions else None
        port.outputs.append({"turns": turns, **suggester.suggest(turns).to_dict(), "emotion": emotion})
    return port
