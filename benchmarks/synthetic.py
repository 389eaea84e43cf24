"""Write a synthetic labelled pile whose vocabulary grows with its size, as that of real text does.

    python benchmarks/synthetic.py OUT --pages N [--subjects 50] [--words 300] [--seed 0]

Words follow a power law with no last rank. A page draws most from the common law, and the rest from its
subject's own words, from those of one of the subject's five themes, and from repeats of its own earlier words.
With --subjects 1 there are no themes either, so the pile has no structure.
"""

import argparse
import json
from functools import cache
from pathlib import Path

import numpy as np

SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprtvz" for vowel in "aiou"]
BATCH = 1000


@cache
def word(number: int) -> str:
    return (word(number // len(SYLLABLES)) if number >= len(SYLLABLES) else "") + SYLLABLES[number % len(SYLLABLES)]


def draw_words(subjects: np.ndarray, words: int, has_structure: bool, random: np.random.Generator) -> np.ndarray:
    shape = len(subjects), words
    ranks = (40 * random.random(shape) ** -2.2 - 40).clip(0, 1e9).astype(np.int64)
    if has_structure:
        themes = (5 * subjects + random.integers(5, size=len(subjects)))[:, None]
        own = (8 * random.random(shape) ** -1.2 - 8).clip(0, 999).astype(np.int64)
        kind = random.random(shape)
        ranks = np.where(kind < 0.12, 200 + (subjects[:, None] * 104_729 + own * 7919) % 199_999, ranks)
        ranks = np.where(kind < 0.04, 200 + (themes * 15_485_863 + own * 6007) % 199_999, ranks)
    earlier = np.take_along_axis(ranks, random.integers(words, size=shape) // 4, axis=1)
    return np.where(random.random(shape) < 0.15, earlier, ranks)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("out", type=Path)
    for name, default in ("pages", 10_000), ("subjects", 50), ("words", 300), ("seed", 0):
        parser.add_argument(f"--{name}", type=int, default=default)
    arguments = parser.parse_args()

    random = np.random.default_rng(arguments.seed)
    arguments.out.mkdir(parents=True, exist_ok=True)
    with (arguments.out / "pages.jsonl").open("w") as pages, (arguments.out / "labels.csv").open("w") as labels:
        print("id,label", file=labels)
        for start in range(0, arguments.pages, BATCH):
            subjects = random.integers(arguments.subjects, size=min(BATCH, arguments.pages - start))
            drawn = draw_words(subjects, arguments.words, arguments.subjects > 1, random)
            for number, (subject, ranks) in enumerate(zip(subjects, drawn.tolist(), strict=True), start):
                print(json.dumps({"id": f"p{number}", "text": " ".join(map(word, ranks))}), file=pages)
                print(f"p{number},s{subject}", file=labels)


if __name__ == "__main__":
    main()
