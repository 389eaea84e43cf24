"""What a large atlas keeps so as to estimate the encoder's vector of a page without running the encoder."""

from dataclasses import dataclass

from antmap.common.arrays import Floats, Ints
from antmap.common.lazy import Lazy


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Regression(Lazy):
    """A linear map from a text's tokens to its vector. `vectors/regression.py` fits and applies it."""

    languages: list[str]  # those that it is fit for
    idf: Floats  # for each token of the encoder
    common_tokens: Ints  # each is a feature
    coefficients: Floats  # (the common tokens and then the columns of the encoder's token table, dimensions)
    intercept: Floats
    centre: Floats  # of the sample's vectors; the map gives a vector's offset from it
