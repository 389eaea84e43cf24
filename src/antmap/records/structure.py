"""What pages tell of the structure of their site."""

from dataclasses import dataclass

import numpy as np

from antmap.common.arrays import Bools, Ints
from antmap.records.links import Links, join_links


@dataclass(frozen=True)
class Structure:
    listed: Links  # the links of each page's main content; their texts are the headings above them
    crumbs: Links  # a target is the hash of a trail of breadcrumbs, and its text the last of them
    alternates: Links  # to the same page in other languages
    is_code: Bools  # whether each page is nearly all source code

    def take(self, pages: Ints) -> "Structure":
        return Structure(
            self.listed.take(pages), self.crumbs.take(pages), self.alternates.take(pages), self.is_code[pages]
        )


def join_structures(parts: list[Structure]) -> Structure:
    return Structure(
        join_links([part.listed for part in parts]),
        join_links([part.crumbs for part in parts]),
        join_links([part.alternates for part in parts]),
        np.concatenate([part.is_code for part in parts]),
    )
