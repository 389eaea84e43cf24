"""Write a synthetic labelled pile whose vocabulary grows with its size, as that of real text does.

    python benchmarks/synthetic.py OUT --pages N [--subjects 50] [--words 300] [--telling 0.07] [--seed 0]

Words follow a power law with no last rank. A page draws most from the common law, and the rest from repeats of its own
earlier words, and from the words of a subject, of one of its five themes, and of the field that it shares with four
other subjects. Some of those come from a second subject of the field, so subjects overlap. Their sizes vary, and some
have a thousandth of the pages. With --subjects 1 the pile has no structure. --words 8 --telling 0.15 gives titles.
"""

import argparse
import json
from functools import cache
from pathlib import Path

import numpy as np

SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprtvz" for vowel in "aiou"]
BATCH = 1000
RARE_SHARE = 0.001


@cache
def word(number: int) -> str:
    return (word(number // len(SYLLABLES)) if number >= len(SYLLABLES) else "") + SYLLABLES[number % len(SYLLABLES)]


def shares_of(subjects: int) -> np.ndarray:
    """The last tenth of the subjects have a thousandth of the pages each. The others vary by a factor of ten."""
    rare = subjects // 10
    usual = np.geomspace(10, 1, subjects - rare)
    return np.append(usual / usual.sum() * (1 - rare * RARE_SHARE), [RARE_SHARE] * rare)


def draw_words(subjects: np.ndarray, count: int, words: int, telling: float, random: np.random.Generator) -> np.ndarray:
    """For pages of these subjects, of which there are `count`. A `telling` share of the words tells a subject."""
    shape = len(subjects), words
    ranks = (40 * random.random(shape) ** -2.2 - 40).clip(0, 1e9).astype(np.int64)
    if count > 1:
        fields = max(count // 5, 1)
        seconds = (subjects + fields * random.integers(1, 5, len(subjects))) % count
        is_second = random.random(shape) < random.uniform(0, 0.5, (len(subjects), 1))
        sources = np.where(is_second, seconds[:, None], subjects[:, None])
        themes = 5 * sources + random.integers(5, size=(len(subjects), 1))
        own = (8 * random.random(shape) ** -1.2 - 8).clip(0, 999).astype(np.int64)
        kind = random.random(shape) / telling
        ranks = np.where(kind < 1, 200 + (sources * 104_729 + own * 7919) % 199_999, ranks)
        ranks = np.where(kind < 0.4, 200 + (sources % fields * 1_299_709 + 77 + own * 5003) % 199_999, ranks)
        ranks = np.where(kind < 0.15, 200 + (themes * 15_485_863 + 33 + own * 6007) % 199_999, ranks)
    earlier = np.take_along_axis(ranks, random.integers(words, size=shape) // 4, axis=1)
    return np.where(random.random(shape) < 0.15, earlier, ranks)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("out", type=Path)
    for name, default in ("pages", 10_000), ("subjects", 50), ("words", 300), ("seed", 0):
        parser.add_argument(f"--{name}", type=int, default=default)
    parser.add_argument("--telling", type=float, default=0.07)
    arguments = parser.parse_args()

    random = np.random.default_rng(arguments.seed)
    arguments.out.mkdir(parents=True, exist_ok=True)
    with (arguments.out / "pages.jsonl").open("w") as pages, (arguments.out / "labels.csv").open("w") as labels:
        print("id,label", file=labels)
        for start in range(0, arguments.pages, BATCH):
            size = min(BATCH, arguments.pages - start)
            subjects = random.choice(arguments.subjects, size, p=shares_of(arguments.subjects))
            drawn = draw_words(subjects, arguments.subjects, arguments.words, arguments.telling, random)
            for number, (subject, ranks) in enumerate(zip(subjects, drawn.tolist(), strict=True), start):
                print(json.dumps({"id": f"p{number}", "text": " ".join(map(word, ranks))}), file=pages)
                print(f"p{number},s{subject}", file=labels)


if __name__ == "__main__":
    main()
