"""Weights that bend the model's probabilities towards a person's favourites."""

import numpy as np
from numpy.typing import NDArray

Vector = NDArray[np.float64]

UNKNOWN_PROBABILITY = 1e-4
"""The paper's model probability for a favourite that the model does not know."""

_PRIOR_CHOICES = 20.0
_PERSONAL_POWER = 0.8
_UNUSED_COUNT = 0.1
_SMALLEST_WEIGHT = 1e-20


def personal_prior(recent: Vector, prior: Vector) -> Vector:
    """The default: swap the crowd's prior for the person's, which starts as 20 choices of the crowd's.

    Args:
        recent: Each emoji's count, with older choices faded.
    """
    return (1 + recent / (_PRIOR_CHOICES * np.maximum(prior, UNKNOWN_PROBABILITY))) ** _PERSONAL_POWER


def equation_one(counts: Vector, alpha: float, s: int) -> Vector:
    """Equation 1 of Amer et al.: P_favorites ** (alpha / (1 - alpha) * min(s, N) / s), up to a constant.

    Read literally it gives zero to every emoji not yet used, so those count as a tenth of a use.
    """
    exponent = alpha / (1 - alpha) * min(s, int(np.count_nonzero(counts))) / s
    floored = np.maximum(counts, _UNUSED_COUNT)
    return np.asarray(np.maximum((floored / floored.max()) ** exponent, _SMALLEST_WEIGHT))
