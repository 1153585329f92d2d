"""Compute how wide a confidence interval must be.

The interval is `estimate ± t * standard error`, and these functions return t. `risk` is the largest
allowed probability that the interval misses the true value. `freedom` means degrees of freedom.
Each time that the interval is computed from the data so far is called a "look".
"""

import math

# How large a difference between two variants the method expects: the variance of its prior
# distribution, as a multiple of the variance of one round. It must not depend on the measured
# times. A larger value proves a large difference in fewer rounds, and a small one in more.
_PRIOR_VARIANCE = 3
_MAX_T = 1e6
_BISECTION_STEPS = 24


def t_for_every_look(rounds: int, freedom: float, risk: float) -> float:
    """Return t for the interval `estimate ± t * error`, if it is computed after every round.

    The probability that any of these intervals misses the true value is at most `risk`. So the
    timing may stop after any round. Return infinity if there are too few rounds.

    This is the confidence sequence of Lindon, Ham, Tingley and Bojinov, arXiv:2210.08589. At this
    t, the likelihood ratio of a normal mixture reaches 1 / risk.
    """
    gain = 1 + _PRIOR_VARIANCE * rounds
    needed = (gain / risk**2) ** (1 / (freedom + 1))
    if needed >= gain:
        return math.inf
    return math.sqrt(freedom * (needed - 1) / (1 - needed / gain))


def t_for_one_look(freedom: float, risk: float) -> float:
    """Return t for the interval `estimate ± t * error`, if it is computed only once.

    This is the two-sided critical value of Student's t distribution, or slightly more.
    """
    if freedom < 1 or _tail_probability(_MAX_T, freedom) > risk:
        return math.inf
    low, high = 1.0, _MAX_T
    for _ in range(_BISECTION_STEPS):
        middle = math.sqrt(low * high)
        low, high = (middle, high) if _tail_probability(middle, freedom) > risk else (low, middle)
    return high


def _tail_probability(t: float, freedom: float) -> float:
    """Return an upper bound on P(|T| > t), where T has Student's t distribution.

    The bound is the integral of the density times (1 + 1/x**2) over |x| > t, which has a simple
    formula.
    """
    log_gammas = math.lgamma((freedom + 1) / 2) - math.lgamma(freedom / 2)
    log_decay = (1 - freedom) / 2 * math.log1p(t * t / freedom)
    return 2 * math.exp(log_gammas + log_decay) / math.sqrt(freedom * math.pi) / t
