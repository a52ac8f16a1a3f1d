"""Asks a language model for the emoji of a sample of messages, beside the trained models."""

import random
from collections.abc import Sequence

from textling.emoji.words import READ_CHARACTERS
from textling.evaluation.emoji import Ranking, commonest, hit_rates, macro_f1
from textling.evaluation.emoji_examples import Example, emoji_runs
from textling.evaluation.emoji_report import Candidate
from textling.evaluation.emoji_sets import EvaluationSets
from textling.evaluation.report import Cell, Table
from textling.language_model import LanguageModel
from textling.text.progress import progress_bar

_PROMPT = "Message: {text}\n\nWhich emoji{choices} would the writer add to this message? Answer with one emoji only."


def zero_shot_table(
    language_model: LanguageModel, models: Sequence[Candidate], data: EvaluationSets, size: int, max_tokens: int
) -> Table:
    """Scores on `size` natural messages, and on as many of TweetEval's. A reply without an emoji is a miss."""
    tasks: list[tuple[str, list[Example], list[str] | None]] = [(next(iter(data.sets)), data.natural, None)]
    if data.tweeteval:
        tasks.append(("TweetEval", data.tweeteval, commonest(data.tweeteval)))
    rows: list[list[Cell]] = []
    for name, examples, among in tasks:
        sample = random.Random(0).sample(examples, min(size, len(examples)))
        answers = [(language_model.name, _ask(language_model, sample, among, max_tokens))]
        for label, ranked in answers + [(model.name, model.rank(sample, among)) for model in models]:
            answered = sum(map(bool, ranked))
            rows.append([name, len(sample), label, answered, hit_rates(sample, ranked)[0], macro_f1(sample, ranked)])
    columns = ["Set", "Messages", "Model", "Answered with an emoji", "Hit@1", "Top-1 macro F1"]
    return Table("A language model, zero-shot, on a sample.", columns, rows)


def _ask(
    model: LanguageModel, sample: Sequence[Example], among: Sequence[str] | None, max_tokens: int
) -> list[Ranking]:
    # Sorted, so that their order does not give away which is commonest.
    choices = f" out of {' '.join(sorted(among))}" if among else ""
    prompts = [_PROMPT.format(text=example.text[-READ_CHARACTERS:], choices=choices) for example in sample]
    ranked: list[Ranking] = []
    with progress_bar("Zero-shot", len(prompts)) as advance:
        for reply in model.complete(prompts, max_tokens=max_tokens, temperature=0.0):
            found = [emoji for run in emoji_runs(reply.text)[0] for emoji in run.emoji]
            ranked.append([emoji for emoji in found if among is None or emoji in among])
            advance()
    return ranked
