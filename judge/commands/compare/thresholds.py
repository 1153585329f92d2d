"""How many standard errors an interval must reach, to miss the truth with at most a given risk."""

import math

# The variance of the prior on the difference, in units of one round's. It must not depend on the
# data. A larger one decides sooner on a wide gap, and later on a narrow one.
_PRIOR = 3
_MAX_T = 1e6
_HALVINGS = 24


def t_for_every_look(rounds: int, freedom: float, risk: float) -> float:
    """Return a t that holds in all rounds together; with few rounds, none does.

    It is where the likelihood ratio of a normal mixture reaches 1 / risk: the confidence sequence
    of Lindon, Ham, Tingley and Bojinov, arXiv:2210.08589.
    """
    gain = 1 + _PRIOR * rounds
    needed = (gain / risk**2) ** (1 / (freedom + 1))
    if needed >= gain:
        return math.inf
    return math.sqrt(freedom * (needed - 1) / (1 - needed / gain))


def t_for_one_look(freedom: float, risk: float) -> float:
    """Return Student's two-sided t, or slightly more."""
    if freedom < 1 or _tails(_MAX_T, freedom) > risk:
        return math.inf
    low, high = 1.0, _MAX_T
    for _ in range(_HALVINGS):
        middle = math.sqrt(low * high)
        low, high = (middle, high) if _tails(middle, freedom) > risk else (low, middle)
    return high


def _tails(t: float, freedom: float) -> float:
    """Bound P(|T| > t) from above: this integrates the density times 1 + 1/t**2."""
    log_gammas = math.lgamma((freedom + 1) / 2) - math.lgamma(freedom / 2)
    log_decay = (1 - freedom) / 2 * math.log1p(t * t / freedom)
    return 2 * math.exp(log_gammas + log_decay) / math.sqrt(freedom * math.pi) / t
