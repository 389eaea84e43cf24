"""What a user would write without antmap: trafilatura, TF-IDF, SVD and k-means.

    python benchmarks/recipe.py SOURCE TOPICS

SOURCE is a folder of HTML files, or JSON Lines with a `text` field.
"""

import json
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path


def main_text(path: Path) -> str:
    import trafilatura

    return trafilatura.extract(path.read_bytes()) or ""


def read_texts(source: Path) -> list[str]:
    if source.is_file():
        with source.open(encoding="utf-8") as lines:
            return [json.loads(line)["text"] for line in lines]
    with ProcessPoolExecutor() as pool:
        return list(pool.map(main_text, sorted(source.rglob("*.html")), chunksize=4))


def main() -> None:
    texts = read_texts(Path(sys.argv[1]))

    from sklearn.cluster import KMeans
    from sklearn.decomposition import TruncatedSVD
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.preprocessing import normalize

    weights = TfidfVectorizer(max_df=0.5, min_df=5, stop_words="english").fit_transform(texts)
    vectors = normalize(TruncatedSVD(100, random_state=0).fit_transform(weights))
    labels = KMeans(int(sys.argv[2]), n_init=10, random_state=0).fit_predict(vectors)
    print(f"{len(labels)} pages in {len(set(labels))} topics")


if __name__ == "__main__":
    main()
