"""Which pages of a pile the encoder sees. The others' vectors are estimated from theirs."""

import numpy as np

from antmap.common.arrays import Ints, Objects, factorise, members, spread_sample

# Each takes about 15 seconds on two cores, and twice that with the multilingual model.
_SAMPLE_IF_LONG = 4000
_SAMPLE_IF_SHORT = 10_000
_LEAST_SHARE = 0.01  # so that a huge pile's rare subjects are seen, for a fraction of the time that it takes anyway
_LEAST_OF_A_LANGUAGE = 200  # languages share few tokens, so each is learnt from its own pages
_WORTH_SAMPLING = 1.5  # times the sample; a smaller pile saves too little time


def pages_to_encode(languages: Objects, is_short: bool) -> Ints:
    """Rows in rising order, given each page's language. All of a small pile, and all of a rare language."""
    size = _SAMPLE_IF_SHORT if is_short else _SAMPLE_IF_LONG
    if len(languages) <= _WORTH_SAMPLING * size:
        return np.arange(len(languages))
    share = max(size / len(languages), _LEAST_SHARE)
    samples = [
        rows[spread_sample(len(rows), max(round(share * len(rows)), _LEAST_OF_A_LANGUAGE))]
        for rows in members(factorise(languages)[1])
    ]
    return np.sort(np.concatenate(samples))
