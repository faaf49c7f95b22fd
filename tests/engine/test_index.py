"""The inverted index against a cosine taken with every topic."""

from collections import Counter
from functools import partial
from math import exp2, hypot

from tdt_tui import Engine, Post
from tdt_tui.engine import engine as engine_module
from tdt_tui.engine import state
from tdt_tui.engine.results import new_results
from tdt_tui.engine.text.vocabulary import Weighting
from tdt_tui.engine.topics.clusterer import Clustering
from tdt_tui.engine.topics.table import new_topics
from tdt_tui.sources.simulator import START, simulate

RULES = Clustering(merge_threshold=float("inf"), link_evidence=0.0)


def brute_force(vectors):
    centres, sizes, topics = [], [], []
    for vector in vectors:
        best, chosen = RULES.threshold, len(centres)
        for topic, (centre, size) in enumerate(zip(centres, sizes, strict=True)):
            products, norm = [weight * centre[term] for term, weight in vector.items()], hypot(*centre.values())
            if dot := sum(products):
                discount = (norm / size) ** RULES.coherence_power / size**RULES.size_power
                score = dot / norm * discount * exp2(-RULES.lone_term_penalty * max(products) / dot)
                best, chosen = max((best, chosen), (score, topic))
        if vector and chosen == len(centres):
            centres.append(Counter())
            sizes.append(0)
        if vector:
            centres[chosen].update(vector)
            sizes[chosen] += 1
        topics.append(chosen + 1 if vector else 0)
    return topics


def test_the_index_clusters_as_brute_force_does(monkeypatch):
    texts = [post.text for post in simulate(seed=4, hours=8) if not post.text.startswith("RT @")][:400]
    results = new_results(len(texts))
    monkeypatch.setattr(engine_module, "new_results", lambda _: results)
    monkeypatch.setattr(state, "new_topics", partial(new_topics, centre_width=384, index_width=96))  # No pruning.
    monkeypatch.setattr(engine_module, "Clustering", lambda **_: RULES)
    monkeypatch.setattr(engine_module, "Weighting", partial(Weighting, vague=0.0))
    topics = Engine().feed([Post(START, text) for text in texts]).topics.tolist()
    spans = map(slice, results.starts, results.starts[1:], strict=False)
    vectors = [dict(zip(results.terms[span].tolist(), results.weights[span].tolist(), strict=True)) for span in spans]
    assert 50 < len(set(topics)) < 350
    assert topics == brute_force(vectors)
