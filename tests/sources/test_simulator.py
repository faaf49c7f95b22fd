import gzip
import math
import re
import shlex
import subprocess
import sys
import tracemalloc
from collections import Counter, defaultdict, deque
from datetime import timedelta
from itertools import combinations, islice
from pathlib import Path
from statistics import median

import msgspec
import pytest

from tdt_tui.errors import ConfigError
from tdt_tui.posts import Post
from tdt_tui.sources.simulator import ACCOUNTS, KEYWORDS, SPAM_LABEL, START, simulate, simulated_batches

ROOT = Path(__file__).parents[2]
SAMPLES = ROOT / "sample_streams"
COMMAND = [sys.executable, "-m", "tdt_tui.sources.simulator"]
HOUR = timedelta(hours=1)


@pytest.fixture(scope="module", params=range(3))
def posts(request):
    return list(simulate(seed=request.param))


def stories(posts):
    by_label = defaultdict(list)
    for post in posts:
        if post.label not in (None, SPAM_LABEL):
            by_label[post.label].append(post)
    return list(by_label.values())


def words(post):
    return set(re.findall(r"[a-z]+", re.sub(r"https\S+|@\w+", "", post.text.lower())))


def test_the_seed_decides_the_stream():
    stream = list(simulate(seed=5, hours=3))
    assert stream == list(islice(simulate(seed=5, hours=math.inf), len(stream)))
    for seed in (6, -5):
        assert not {post.id for post in stream} & {post.id for post in simulate(seed=seed, hours=3)}


def test_posts_are_in_order_and_unique(posts):
    times = [post.created_at for post in posts]
    assert times == sorted(times)
    assert START <= times[0] < times[-1] < START + 48 * HOUR
    assert len({post.id for post in posts}) == len(posts)


def test_retweets_and_replies_point_at_earlier_posts(posts):
    earlier = {}
    for post in posts:
        if post.retweet_of:
            original = earlier[post.retweet_of]
            assert f"RT @{original.author}: {original.text}".startswith(post.text.removesuffix("…"))
            assert len(post.text) <= 140
            assert post.label == original.label
        if post.reply_to:
            assert post.text.startswith(f"@{earlier[post.reply_to].author} ")
        earlier[post.id] = post
    cascades = Counter(post.retweet_of for post in posts if post.retweet_of).values()
    assert median(cascades) <= 2 < 15 < max(cascades)
    assert any(post.text.endswith("…") for post in posts)
    assert any(post.reply_to for post in posts)


def test_a_few_stories_take_off_and_more_fizzle(posts):
    majors = [s for s in stories(posts) if len(s) >= 100 and s[99].created_at - s[0].created_at < 24 * HOUR]
    assert len(majors) >= 3
    assert min(story[99].created_at for story in majors) < START + 5 * HOUR
    assert sum(len(story) < 50 for story in stories(posts)) > 3 * len(majors)


def test_stories_that_overlap_differ_in_their_words(posts):
    overall = Counter(word for post in posts if post.label is None for word in words(post))

    def telling_words(story):
        counts = Counter(word for post in story for word in words(post) if overall[word] < 20)
        return {word for word, _ in counts.most_common(6)}

    sizeable = [story for story in stories(posts) if len(story) >= 20]
    overlapping = [(a, b) for a, b in combinations(sizeable, 2) if b[0].created_at < a[-1].created_at]
    assert len(overlapping) > 10
    assert all(len(telling_words(a) & telling_words(b)) <= 1 for a, b in overlapping)


def test_chatter_is_varied_and_follows_the_day(posts):
    chatter = [post for post in posts if post.label is None and not post.retweet_of]
    assert len({post.text for post in chatter}) > 0.98 * len(chatter)
    counts = Counter(word for post in chatter for word in words(post))
    assert sum(count == 1 for count in counts.values()) > len(counts) / 2 > 1000
    by_hour = Counter(post.created_at.hour for post in chatter)
    assert by_hour[17] > 4 * by_hour[3]


def test_it_is_a_keyword_stream_with_influential_accounts(posts):
    assert sum(any(keyword in post.text.lower() for keyword in KEYWORDS) for post in posts) > 0.8 * len(posts)
    assert set(ACCOUNTS) <= {post.author for post in posts}
    followers = {post.author: post.followers for post in posts if post.author not in ACCOUNTS}
    assert max(followers.values()) > 100 * median(followers.values())
    hosts = {host for post in posts if not post.retweet_of for host in re.findall(r"https://([^/]+)", post.text)}
    assert {tuple(host.split(".")[-2:]) for host in hosts} == {("example", end) for end in ("org", "com", "net")}


def test_spam_is_a_pasted_burst_and_one_tireless_account(posts):
    spam = [post for post in posts if post.label == SPAM_LABEL]
    [(ranter, rants)] = Counter(post.author for post in spam).most_common(1)
    assert rants >= 200
    burst = [post for post in spam if post.author != ranter]
    assert len({post.author for post in burst}) > 100
    assert len({post.text[:40] for post in burst}) == 1
    assert burst[-1].created_at - burst[0].created_at < 2 * HOUR


@pytest.mark.parametrize(("posts_per_hour", "hours"), [(15, 2000), (150, 200), (2000, 24)])
def test_any_pace_is_kept_and_keeps_bringing_new_things(posts_per_hour, hours):
    posts = list(simulate(hours=hours, posts_per_hour=posts_per_hour))
    assert len(posts) == pytest.approx(posts_per_hour * hours, rel=0.15)
    assert not [post.text for post in posts if re.search(r"[][<>|]|  |^ | $", post.text)]
    early, late = posts[:-5000], posts[-5000:]
    assert len({post.author for post in late} - {post.author for post in early}) > 300
    assert len({post.label for post in late} - {post.label for post in early}) > 3
    assert len(set().union(*map(words, late)) - set().union(*map(words, early))) > 500


def test_thousands_of_posts_a_second_still_hold_stories():
    posts = list(islice(simulate(posts_per_hour=10_000_000), 200_000))
    assert posts[-1].created_at < START + timedelta(minutes=2)
    assert len(stories(posts)) >= 3
    assert len(stories(posts)[0]) > 1000


def test_memory_stays_level():
    stream = simulate(hours=math.inf, posts_per_hour=15)
    tracemalloc.start()
    try:
        deque(islice(stream, 5000), maxlen=0)
        settled, _ = tracemalloc.get_traced_memory()
        deque(islice(stream, 20_000), maxlen=0)
        later, _ = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert later < settled + 200_000


def test_batches_hold_the_stream_and_report_progress():
    batches = list(simulated_batches(hours=5, batch_size=100))
    assert [post for batch in batches for post in batch.posts] == list(simulate(hours=5))
    progress = [batch.progress for batch in batches]
    assert progress == sorted(set(progress))
    assert 0 < progress[0] < progress[-1] == 1
    assert next(simulated_batches(hours=math.inf)).progress is None


@pytest.mark.parametrize("setting", ["hours", "posts_per_hour"])
@pytest.mark.parametrize("value", [0, -1, math.nan])
def test_impossible_settings_are_refused(setting, value):
    with pytest.raises(ConfigError, match=setting.replace("_", " ")):
        simulate(**{setting: value})


def test_the_command_names_a_bad_setting():
    result = subprocess.run([*COMMAND, "--hours", "0"], cwd=ROOT, capture_output=True, text=True)
    assert result.returncode == 2
    assert result.stderr.endswith("hours must be above 0, not 0.0\n")


def test_the_command_stops_quietly_when_its_reader_does():
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*COMMAND, "--hours", "inf"], cwd=ROOT, **pipes) as process:
        assert msgspec.json.decode(process.stdout.readline(), type=Post) == next(simulate())
        process.stdout.close()
        assert process.stderr.read() == b""


@pytest.mark.parametrize("sample", sorted(SAMPLES.glob("*.jsonl*")), ids=lambda path: path.name)
def test_samples_match_the_commands_in_their_readme(sample):
    readme = (SAMPLES / "README.md").read_text()
    [options] = re.findall(rf"sources\.simulator ([^|>\n]+).*> sample_streams/{re.escape(sample.name)}\n", readme)
    rebuilt = subprocess.run([*COMMAND, *shlex.split(options)], cwd=ROOT, capture_output=True, check=True).stdout
    stored = gzip.decompress(sample.read_bytes()) if sample.suffix == ".gz" else sample.read_bytes()
    assert stored.splitlines() == rebuilt.splitlines()
