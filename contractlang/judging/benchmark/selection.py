"""Choosing queries that differ, and measuring how much they do."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

from contractlang.judging.extras import import_extra

TOPICS = 20


class Diversity(NamedTuple):
    similarity: float | None
    """The mean cosine between the TF-IDF vectors of two queries. Lower is more varied."""
    entropy: float | None
    """Of the queries' main topics, in nats. Higher is more varied, up to ln 20."""


def most_central(vectors: Any, count: int) -> list[int]:
    """The place of the row nearest to the centre of each of `count` clusters."""
    numpy = import_extra("numpy", "rubrics")
    _, distinct = numpy.unique(vectors.round(5), axis=0, return_index=True)
    if len(distinct) <= count:
        return sorted(map(int, distinct))
    clusters = import_extra("sklearn.cluster", "rubrics").KMeans(count, n_init=1, random_state=0).fit(vectors)
    distances = numpy.linalg.norm(vectors - clusters.cluster_centers_[clusters.labels_], axis=1)
    nearest_last = numpy.argsort(distances, kind="stable")[::-1]
    return sorted({int(clusters.labels_[place]): int(place) for place in nearest_last}.values())


def measure_diversity(texts: Sequence[str]) -> Diversity:
    """Common English words are left out of both figures."""
    features = import_extra("sklearn.feature_extraction.text", "rubrics")
    if len(texts) < 2:
        return Diversity(None, None)
    try:
        counts = features.CountVectorizer(stop_words="english").fit_transform(texts)
    except ValueError:  # No word is left.
        return Diversity(None, None)
    vectors = features.TfidfTransformer().fit_transform(counts)
    cosines = vectors @ vectors.T
    similarity = (cosines.sum() - cosines.diagonal().sum()) / (len(texts) * (len(texts) - 1))
    topics = import_extra("sklearn.decomposition", "rubrics").LatentDirichletAllocation(TOPICS, random_state=0)
    sizes = Counter(topics.fit_transform(counts).argmax(axis=1).tolist()).values()
    return Diversity(
        max(0.0, float(similarity)), sum(size / len(texts) * math.log(len(texts) / size) for size in sizes)
    )
