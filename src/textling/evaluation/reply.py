"""Scores a reply model as Rashkin et al. and SentEmojiBot do, each figure beside a trivial baseline."""

import random
from collections import Counter
from collections.abc import Callable, Sequence
from statistics import fmean

import numpy as np

from textling.errors import TextlingError
from textling.evaluation.reply_data import Conversation, listener_pairs
from textling.evaluation.report import Cell, Table
from textling.reply.bank import Bank
from textling.reply.model import Floats, ReplyModel
from textling.text.progress import progress_bar
from textling.text.turns import read_turns

BLOCK = 100
_CHUNK = 256


def blocks(count: int) -> list[list[int]]:
    """Row numbers, shuffled into blocks of 100; one smaller block when there are fewer rows than that."""
    order, size = list(range(count)), min(BLOCK, count)
    random.Random(0).shuffle(order)
    return [order[start : start + size] for start in range(0, count - size + 1, size)]


def precision_at_one(scores_of: Callable[[list[int]], Floats], replies: Sequence[object]) -> float:
    """P@1,100: how often, in percent, a context's own reply scores highest of those in its block."""
    return 100 * fmean(
        replies[block[best]] == replies[row]
        for block in blocks(len(replies))
        for row, best in zip(block, scores_of(block).argmax(axis=1), strict=True)
    )


def average_bleu(replies: Sequence[str], references: Sequence[str]) -> float:
    """The mean of sacreBLEU's corpus-level BLEU-1 to BLEU-4, on lower-cased text."""
    from sacrebleu.metrics.bleu import BLEU

    metrics = (BLEU(lowercase=True, max_ngram_order=order, force=True) for order in range(1, 5))
    return fmean(metric.corpus_score(replies, [references]).score for metric in metrics)


def classification_scores(guesses: Sequence[str], truths: Sequence[str]) -> list[float]:
    """Micro accuracy, macro accuracy (the mean recall) and macro F1, in percent, over the classes that occur."""
    from sklearn.metrics import accuracy_score, precision_recall_fscore_support

    _, recall, f1, _ = precision_recall_fscore_support(
        truths, guesses, labels=sorted(set(truths)), average="macro", zero_division=0
    )
    return [100 * float(value) for value in (accuracy_score(truths, guesses), recall, f1)]


def evaluate(model: ReplyModel, conversations: Sequence[Conversation], candidates: Bank | None = None) -> list[Table]:
    """Retrieval scores, with BLEU when there are `candidates` to retrieve from; and emotion scores, given labels."""
    return [_retrieval(model, conversations, candidates), *_emotions(model, conversations)]


def _retrieval(model: ReplyModel, conversations: Sequence[Conversation], candidates: Bank | None) -> Table:
    pairs = listener_pairs(conversations)
    if len(pairs) < 2:
        raise TextlingError("Scoring needs at least two replies. Give more conversations of two or more turns.")
    replies = [reply for _, reply in pairs]
    with progress_bar("scoring replies", len(pairs)) as advance:
        rows = []
        for turns, reply in pairs:
            rows.append((model.context_vector(read_turns(turns)), model.reply_vectors([reply])[0]))
            advance()
    contexts, vectors = np.array(rows).transpose(1, 0, 2)
    size = min(BLOCK, len(pairs))
    columns = ["Retriever", f"P@1,{size}"]
    ours: list[Cell] = ["This model", precision_at_one(lambda rows: contexts[rows] @ vectors[rows].T, replies)]
    words: list[Cell] = ["TF-IDF word overlap", _word_overlap([" ".join(turns) for turns, _ in pairs], replies)]
    chance: list[Cell] = ["Chance", 100 / size]
    if candidates is not None:
        pooled = candidates.vectors()
        best = [
            i for at in range(0, len(pairs), _CHUNK) for i in (contexts[at : at + _CHUNK] @ pooled.T).argmax(axis=1)
        ]
        columns.append("Average BLEU")
        ours.append(f"{average_bleu([candidates.texts[index] for index in best], replies):.2f}")
        words.append(None)
        chance.append(f"{average_bleu(random.Random(0).choices(candidates.texts, k=len(replies)), replies):.2f}")
    return Table(f"Retrieval, on {len(pairs):,} replies", columns, [ours, words, chance])


def _word_overlap(contexts: Sequence[str], replies: Sequence[str]) -> float:
    from sklearn.feature_extraction.text import TfidfVectorizer

    weights = TfidfVectorizer(token_pattern=r"\w+|\S", sublinear_tf=True).fit_transform([*contexts, *replies])
    left, right = weights[: len(contexts)], weights[len(contexts) :]
    return precision_at_one(lambda rows: (left[rows] @ right[rows].T).toarray(), replies)


def _emotions(model: ReplyModel, conversations: Sequence[Conversation]) -> list[Table]:
    group_of = {fine: label for label, group in model.emotions.items() for fine in group["fine"]}
    labelled = [talk for talk in conversations if talk.emotion in group_of]
    if not labelled or not model.knows_emotions:
        return []
    guesses = [model.emotion(talk.emotional_text) for talk in labelled]
    fine = [str(talk.emotion) for talk in labelled]
    levels = {len(model.emotions): ([guess.label for guess in guesses], [group_of[name] for name in fine])}
    if guesses[0].fine is not None:
        levels[len(group_of)] = ([str(guess.fine) for guess in guesses], fine)
    rows: list[list[Cell]] = []
    for classes, (guessed, truths) in levels.items():
        commonest = [Counter(truths).most_common(1)[0][0]] * len(truths)
        rows.append(["This model", classes, *classification_scores(guessed, truths)])
        rows.append(["Commonest emotion", classes, *classification_scores(commonest, truths)])
    columns = ["Classifier", "Classes", "Micro accuracy", "Macro accuracy", "Macro F1"]
    return [Table(f"Emotion, on {len(labelled):,} situations", columns, rows)]
