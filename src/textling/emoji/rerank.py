"""Weights that bend the model's probabilities towards a person's favourites."""

import numpy as np
from numpy.typing import NDArray

Vector = NDArray[np.float64]

UNKNOWN_PROBABILITY = 1e-4
"""The paper's model probability for a favourite that the model does not know."""

# Tuned on the dev timelines.
_REPEAT_POWER = 1.5
_PRIOR_CHOICES, _PERSONAL_POWER = 7.0, 0.75
_HABIT_CHOICES, _HABIT_SHARE = 20.0, 0.25
_UNUSED_COUNT = 0.1
_SMALLEST_WEIGHT = 1e-20


def personal_prior(recent: Vector, prior: Vector) -> tuple[Vector, Vector]:
    """The default: swap the crowd's prior for the person's, and set a share aside for sheer habit.

    Args:
        recent: Each emoji's count, with older choices faded.

    Returns:
        The weights, and the probability that each emoji gets whatever the text.
    """
    liking = recent**_REPEAT_POWER
    weights = (1 + liking / (_PRIOR_CHOICES * np.maximum(prior, UNKNOWN_PROBABILITY))) ** _PERSONAL_POWER
    return weights, _HABIT_SHARE * liking / (liking.sum() + _HABIT_CHOICES)


def equation_one(counts: Vector, alpha: float, s: int) -> Vector:
    """Equation 1 of Amer et al.: P_favorites ** (alpha / (1 - alpha) * min(s, N) / s), up to a constant.

    Read literally it gives zero to every emoji not yet used, so those count as a tenth of a use.
    """
    exponent = alpha / (1 - alpha) * min(1, int(np.count_nonzero(counts)) / s)
    floored = np.maximum(counts, _UNUSED_COUNT)
    return np.asarray(np.maximum((floored / floored.max()) ** exponent, _SMALLEST_WEIGHT))
