"""Compute critical values of t: the radius of a confidence interval, in standard errors.

`risk` is the largest allowed probability that the interval misses the true value. `freedom` means
degrees of freedom, and a "look" is one test of the data so far.
"""

import math

# The variance of the prior on the difference, as a multiple of the variance of one round. It must
# not depend on the data. A larger value finds a large difference sooner, and a small one later.
_PRIOR_VARIANCE = 3
_MAX_T = 1e6
_BISECTION_STEPS = 24


def t_for_every_look(rounds: int, freedom: float, risk: float) -> float:
    """Return a t that is valid for all rounds at once, or infinity if there are too few rounds.

    At this t, the likelihood ratio of a normal mixture reaches 1 / risk. This is the confidence
    sequence of Lindon, Ham, Tingley and Bojinov, arXiv:2210.08589.
    """
    gain = 1 + _PRIOR_VARIANCE * rounds
    needed = (gain / risk**2) ** (1 / (freedom + 1))
    if needed >= gain:
        return math.inf
    return math.sqrt(freedom * (needed - 1) / (1 - needed / gain))


def t_for_one_look(freedom: float, risk: float) -> float:
    """Return Student's two-sided t, or slightly more."""
    if freedom < 1 or _tail_probability(_MAX_T, freedom) > risk:
        return math.inf
    low, high = 1.0, _MAX_T
    for _ in range(_BISECTION_STEPS):
        middle = math.sqrt(low * high)
        low, high = (middle, high) if _tail_probability(middle, freedom) > risk else (low, middle)
    return high


def _tail_probability(t: float, freedom: float) -> float:
    """Return an upper bound on P(|T| > t), by integrating the density times 1 + 1/t**2."""
    log_gammas = math.lgamma((freedom + 1) / 2) - math.lgamma(freedom / 2)
    log_decay = (1 - freedom) / 2 * math.log1p(t * t / freedom)
    return 2 * math.exp(log_gammas + log_decay) / math.sqrt(freedom * math.pi) / t
