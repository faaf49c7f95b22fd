import pytest

from tdt_tui.errors import InputError
from tdt_tui.learning.topic_scores import score_topics


def test_perfect_topics_score_one_and_cost_nothing():
    scores = score_topics(["a", "b", "a", None, "b"], [7, 3, 7, 0, 3])
    assert scores == pytest.approx(
        {"f1": 1, "bcubed": 1, "ami": 1, "ari": 1, "detection_cost": 0, "first_story_cost": 0}
    )


def test_scores_match_an_example_worked_on_paper():
    # Topic 1 holds two of a's three posts and one of chatter. Topic 2 holds the third, and both of b's.
    scores = score_topics(["a", "a", None, "a", "b", "b"], [1, 1, 1, 2, 2, 2])
    assert scores["f1"] == pytest.approx((2 / 3 + 4 / 5) / 2)
    precision, recall = (4 / 3 + 1 / 3 + 4 / 3) / 5, (4 / 3 + 1 / 3 + 2) / 5
    assert scores["bcubed"] == pytest.approx(2 * precision * recall / (precision + recall))
    assert scores["detection_cost"] == pytest.approx(((1 / 3 + 4.9 / 3) + (0 + 4.9 / 4)) / 2)
    # b's first story is missed, and one of a's two later posts opens a topic.
    assert scores["first_story_cost"] == pytest.approx(1 / 2 + 4.9 * (1 / 2 + 0) / 2)


def test_posts_with_no_topic_do_not_form_one():
    assert score_topics(["a", "a", "a"], [0, 0, 0])["f1"] == pytest.approx(1 / 2)


def test_a_stream_without_labels_is_refused():
    with pytest.raises(InputError, match="no labels"):
        score_topics([None], [1])
