"""The fitted limits past which a page is thin or off-topic, and the scale of confidence."""

from dataclasses import dataclass

import numpy as np
from numpy.polynomial.polynomial import polyval, polyvander

from antmap.common.arrays import Bools, Floats, Ints

_CLEAR_LEAD = 0.24  # the median page's lead over ten labelled piles, which then gets a confidence of 0.76
_THIN_WORDS = 100  # a short paragraph
_THIN_SHARE = 0.25  # of the median page; in a pile of titles or snippets, being short is no fault
_FEWEST_FOR_A_CURVE = 30  # ten pages for each of its coefficients
_NO_FIT = 2e-3  # a page with this cosine shares next to no word with any topic
_DEVIATIONS = 2.5  # the usual limit for outliers by median absolute deviation (Leys and others, 2013)
_NORMAL_SCALE = 1.48  # turns that deviation into a standard one
_LEAST_GAP = 0.5  # on the log scale; where all pages fit alike, 60% of the usual fit is still no stray
# A page that is part of a site's web of links is no stranger for being the only one on its subject. It must also lie
# well past the limit, and use foreign words: those of planted strangers leave a known length of 0.65 to 0.87.
_GAP_IF_LINKED = 0.1
_MOST_KNOWN_IF_LINKED = 0.88


def confidence(fit: Floats, margin: Floats) -> Floats:
    """From 0 to 1: the page's lead over the next best topic. The root lets a short page be as sure as a long one."""
    lead = np.maximum(margin, 0) / np.sqrt(np.maximum(fit, 1e-6))
    sureness: Floats = np.tanh(lead / _CLEAR_LEAD).round(3)
    return sureness


def _logarithms(fit: Floats, distinct_terms: Ints) -> tuple[Floats, Floats]:
    return np.log(np.maximum(fit, _NO_FIT / 2)), np.log1p(distinct_terms)


@dataclass(frozen=True)
class Thresholds:
    thin_words: float
    least_fit: float  # -1 for a pile in which most pages fit no topic
    curve: list[float]  # the coefficients of the least log fit against log length; none for a small pile
    margin: float  # how far that curve lies below the usual page
    is_linked: bool  # the pile is a site whose pages link to each other
    lengths: list[float]  # the least and the greatest log length for which the curve holds

    @classmethod
    def fit(cls, word_counts: Ints, fit: Floats, distinct_terms: Ints, is_linked: bool) -> "Thresholds":
        """`fit` is the cosine of some pages to their nearest topic. Long pages fit better, so length is allowed for."""
        log_fit, lengths = _logarithms(fit, distinct_terms)
        curve = []
        margin = 0.0
        if len(fit) >= _FEWEST_FOR_A_CURVE:
            powers = polyvander(lengths - lengths.min(), 2)
            coefficients = np.linalg.lstsq(powers, log_fit)[0]
            residuals = log_fit - powers @ coefficients
            deviation = _NORMAL_SCALE * np.median(np.abs(residuals - np.median(residuals)))
            margin = float(max(_DEVIATIONS * deviation, _LEAST_GAP))
            coefficients[0] += np.median(residuals) - margin
            curve = coefficients.tolist()
        return cls(
            thin_words=float(min(_THIN_WORDS, _THIN_SHARE * np.median(word_counts))),
            least_fit=_NO_FIT if np.median(fit) > _NO_FIT else -1.0,
            curve=curve,
            margin=margin,
            is_linked=is_linked,
            lengths=[float(lengths.min()), float(lengths.max())],
        )

    def is_thin(self, word_counts: Ints) -> Bools:
        return word_counts < self.thin_words

    def strangeness(self, fit: Floats, distinct_terms: Ints, known_length: Floats, is_isolated: Bools) -> Floats:
        """0 unless a page is far less like any topic than other pages of its length; else by what share, up to 1.

        A page `is_isolated` if it is known that no other page's content links to it, nor its own to another.
        """
        is_far = fit <= self.least_fit
        if not self.curve:
            return is_far.astype(np.float64)
        log_fit, lengths = _logarithms(fit, distinct_terms)
        shortest, longest = self.lengths
        gaps = polyval(np.clip(lengths, shortest, longest) - shortest, self.curve) - log_fit
        is_foreign = (gaps > _GAP_IF_LINKED) & (known_length < _MOST_KNOWN_IF_LINKED)
        is_past = np.where(is_isolated | (not self.is_linked), gaps > 0, is_foreign)
        return np.where(is_far, 1, is_past * (1 - np.exp(-gaps - self.margin)))
