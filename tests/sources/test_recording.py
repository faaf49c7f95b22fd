"""Containers, order, identity and damage, on synthetic posts."""

import bz2
import gzip
import io
import json
import lzma
import os
import random
import subprocess
import sys
import zipfile
from contextlib import suppress
from pathlib import Path

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tdt_tui.cli.main import main
from tdt_tui.errors import InputError
from tdt_tui.sources.problems import RECORD_BYTES
from tdt_tui.sources.recording import BATCH_POSTS, Recording

ROOT = Path(__file__).parents[2]
TIME = "2021-03-14T12:00:00Z"


def zipped(members, method=zipfile.ZIP_DEFLATED):
    saved = io.BytesIO()
    with zipfile.ZipFile(saved, "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return saved.getvalue()


PACKERS = {
    "gzip": gzip.compress,
    "bzip2": lambda content: bz2.compress(content, 1),
    "xz": lambda content: lzma.compress(content, preset=0),
    "zstd": lambda content: pa.compress(content, "zstd", asbytes=True),
    "zip": lambda content: zipped({"posts": content}),
    "gzip in zip": lambda content: zipped({"posts": gzip.compress(content)}, zipfile.ZIP_STORED),
}


def names(numbers):
    return list(map(str, numbers))


@pytest.mark.parametrize("packer", PACKERS)
def test_an_archive_gives_what_it_holds_even_when_cut(read, plain, packer):
    packed = PACKERS[packer](plain(range(8000)))
    whole, cut = read(packed), read(packed[: len(packed) * 3 // 4])
    assert (whole.ids, whole.problems) == (names(range(8000)), "")
    assert 3000 < len(cut.ids) < 8000 and cut.ids == whole.ids[: len(cut.ids)]
    assert "truncated" in cut.problems


def test_joined_gzip_streams(read, plain):
    assert read(gzip.compress(plain([1])) + gzip.compress(plain([2])) + b"\0\0").ids == ["1", "2"]


def test_a_truncated_table_does_not_give_half_a_text(read):
    packed = gzip.compress(b"date,text\n2021-03-14,whole\n2021-03-15,only part of this\n", compresslevel=0)
    assert read(packed[:-15]).texts == ["whole"]


def test_an_account_archive(read, plain):
    def part(name, number):
        tweet = {"id_str": str(number), "full_text": "RT @first_user: Shut", "created_at": TIME, "entities": {}}
        return f"window.YTD.{name}.part0 = {json.dumps([{'tweet': tweet}], indent=2)}"

    members = {
        "data/account.js": 'window.YTD.account.part0 = [{"account": {"username": "second_user"}}]',
        "data/tweets.js": part("tweets", 1),
        "data/tweets-part1.js": part("tweets", 2),
        "data/deleted-tweets.js": part("deleted_tweets", 3),
        "data/tweets_media/1.jpg": b"\0" * 99,
        "other.jsonl": plain([4]),
    }
    reading = read(zipped(members))
    assert {post.id: post.author for post in reading.posts} == {"1": "second_user", "2": "second_user", "4": "user_4"}
    assert reading.problems == ""


def test_files_and_folders_are_merged_by_time(read, plain, tmp_path):
    (tmp_path / "day/late").mkdir(parents=True)
    files = {"day/a": plain([5, 1]), "day/late/b": gzip.compress(plain([2, 5])), "day/.c": plain([9]), "d": plain([3])}
    for name, content in {**files, "day/notes.txt": b"Collected in March.\n"}.items():
        (tmp_path / name).write_bytes(content)
    reading = read(tmp_path / "day", tmp_path / "d")
    assert reading.ids == ["1", "2", "3", "5"]
    assert "dropped 1 repeat" in reading.problems and "left out" in reading.problems


@pytest.mark.parametrize("order", ["oldest first", "newest first", "shuffled"])
@pytest.mark.parametrize("run_bytes", [1 << 20, 1 << 30])
def test_any_order_is_sorted_stably_and_repeats_are_dropped(read, monkeypatch, order, run_bytes):
    monkeypatch.setattr("tdt_tui.sources.ordering._RUN_BYTES", run_bytes)
    posts = [{"id": str(n), "created_at": f"2021-03-14T12:{n // 700:02}:00Z", "text": "x"} for n in range(40_000)]
    posts = sorted(posts + posts[::100], key=lambda post: post["created_at"], reverse=order == "newest first")
    if order == "shuffled":
        random.Random(1).shuffle(posts)
    reading = read(posts)
    assert reading.ids == list({post["id"]: 0 for post in sorted(posts, key=lambda post: post["created_at"])})
    assert max(len(batch.posts) for batch in reading.batches) <= BATCH_POSTS
    progress = [batch.progress for batch in reading.batches]
    assert progress == sorted(progress) and progress[-1] == 1


def test_a_deletion_comes_with_the_batch_it_falls_in(read, plain):
    notice = b'{"delete":{"status":{"id_str":"1"},"timestamp_ms":"1615700000000"}}\n'  # At second 20,000.
    assert [len(batch.deletions) for batch in read(notice + plain(range(36_000))).batches] == [0, 1, 0]


def test_a_v2_deletion_hides_its_post(read, plain):
    notice = {"data": {"delete": {"tweet": {"id": "2", "author_id": "7"}, "event_at": "2021-03-14T00:00:01.500Z"}}}
    assert read(plain([1, 2, 3]) + json.dumps(notice).encode()).ids == ["1", "3"]


def test_the_lengths_in_a_delimited_stream_are_not_broken_records(read, plain):
    reading = read(b"80\r\n" + plain([1]) + b"80\r\n" + plain([2]))
    assert (reading.ids, reading.skipped) == (["1", "2"], 0)


def test_a_picture_among_recordings_gets_one_note(read, plain):
    problems = read(zipped({"a.png": b"\x89PNG" + random.Random(1).randbytes(3000), "b": plain([1])})).problems
    assert problems.startswith("left out") and "not text" in problems and "\n" not in problems


def test_posts_without_ids_get_lasting_ones_and_are_not_taken_for_repeats(read):
    posts = [{"created_at": TIME, "text": text} for text in "aab"]
    reading = read(posts)
    assert len(set(reading.ids)) == 3 and all(reading.ids)
    assert read(posts[2:]).ids == reading.ids[2:]
    assert len(read([{"created_at": "2021-03-14T12:00:00.123Z", "text": "a", "author": "me"}] * 2).posts) == 1


def test_broken_lines_are_skipped_counted_and_placed(read, plain):
    lines = plain(range(9000)).splitlines()
    for number in range(7000, 7020):
        lines[number - 1] = lines[number - 1][:30]
    reading = read(b"\n".join(lines))
    assert (len(reading.posts), reading.skipped) == (8980, 20)
    assert "saved line 7000 (cut short" in reading.problems and reading.problems.endswith("and 15 more")


@pytest.mark.parametrize("indent", [None, 2])
def test_a_broken_record_in_an_array_costs_only_itself(read, plain, indent):
    text = json.dumps(list(map(json.loads, plain(range(5000)).splitlines())), indent=indent)
    reading = read(text.replace('"post 4000"', '"post 40')[:-20])
    assert reading.ids == names([*range(4000), *range(4001, 4999)])
    assert reading.skipped == 2
    assert f"line {2 + 6 * 4000 if indent else 1} (" in reading.problems


def test_a_cut_page_gives_its_whole_records(read, plain):
    page = json.dumps({"tweets": list(map(json.loads, plain(range(4)).splitlines()))})
    assert read(page[:-20]).ids == names(range(3))


def test_a_lone_surrogate_costs_one_character(read):
    assert read([{"created_at": TIME, "text": "a\ud83db 😀"}]).texts == ["a\ufffdb 😀"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
@pytest.mark.parametrize("shape", ["{0}\r\n{0}\r\n", "[{0}, {0}]"])
def test_json_in_any_usual_encoding(read, encoding, shape):
    record = json.dumps({"created_at": TIME, "text": "The café’s shut"}, ensure_ascii=False)
    assert read(shape.format(record).encode(encoding)).texts == ["The café’s shut"] * 2


def test_utf16_whose_characters_hold_the_bytes_of_line_ends(read):
    texts = ["上不😀上", "不上 😀", "ऊ上"]
    assert read("".join(["date,text\r\n", *(f"{TIME},{text}\r\n" for text in texts)]).encode("utf-16")).texts == texts


def test_a_line_cut_inside_a_character_leaves_the_others_whole(read):
    line = json.dumps({"created_at": TIME, "text": "café"}, ensure_ascii=False).encode() + b"\n"
    reading = read(line + line[:-4] + b"\n" + line)
    assert (reading.texts, reading.skipped) == (["café"] * 2, 1)


def test_offsets_become_utc(read):
    for content in [{"created_at": "2021-03-14T13:00:00+01:00", "text": "x"}], "date,text\n2021-03-14T13:00:00+01:00,x":
        assert read(content).posts[0].created_at.isoformat() == "2021-03-14T12:00:00+00:00"


def test_limits_of_size_and_nesting(read, plain):
    huge, deep = b'{"text":"' + b"x" * (RECORD_BYTES + 500_000) + b'"}\n', b'{"a":' * 50_000 + b"\n"
    reading = read(plain([1, 2]) + huge + deep + plain([3]))
    assert reading.ids == ["1", "2", "3"]
    assert "line 3 (larger than 32 MiB" in reading.problems and "line 4 (nested too deeply)" in reading.problems
    packed = plain([1])
    for _ in range(5):
        packed = gzip.compress(packed)
    with pytest.raises(InputError, match="more than 4 layers"):
        read(packed)


def test_unusable_files_get_one_line(read, plain, tmp_path):
    with pytest.raises(InputError, match="No such file"):
        Recording([tmp_path / "absent"])
    causes = {b"": "is empty", b"[]": "holds no posts", bytes(99): "not text", plain([1]) + b"{\n" * 2: "mostly unread"}
    for content, cause in causes.items():
        with pytest.raises(InputError, match=cause):
            read(content)


def test_a_pipe_hands_over_each_arrival_from_the_descriptor_it_was_made_with(plain):
    reading_end, writing_end = os.pipe()
    kept = os.dup(0)
    os.dup2(reading_end, 0)
    try:
        batches = iter(Recording(["-"]))
    finally:
        os.dup2(kept, 0)
    for number in (5, 2):
        os.write(writing_end, plain([number]) * 2)
        batch = next(batches)
        assert ([post.id for post in batch.posts], batch.progress) == ([str(number)], None)
    for descriptor in (reading_end, writing_end, kept):
        os.close(descriptor)
    assert list(batches) == []


def test_following_waits_for_whole_lines_and_survives_rotation(plain, tmp_path):
    path = tmp_path / "growing"
    path.write_bytes(plain([3, 1])[:-9])
    batches = iter(Recording([path], follow=True))
    assert [post.id for post in next(batches).posts] == ["3"]
    with path.open("ab") as file:
        file.write(plain([1])[-9:])
    assert [post.id for post in next(batches).posts] == ["1"]
    path.rename(tmp_path / "old")
    path.write_bytes(plain([4]))
    assert [post.id for post in next(batches).posts] == ["4"]


def test_converted_posts_read_back_the_same(read, tmp_path, capsysbinary):
    path = tmp_path / "posts.csv"
    path.write_text("date,text,label\n2021-03-14 13:00+01:00,a &amp;amp; &lt;b&gt; &#8217; x?y&copy=1 &nope;,7\n")
    assert read(path).texts == ["a &amp; <b> ’ x?y&copy=1 &nope;"]
    assert main(["convert", str(path)]) == 0
    converted = capsysbinary.readouterr().out
    assert read(converted).posts == read(path).posts
    assert json.loads(converted).items() >= {"created_at": TIME, "label": "7"}.items()


def test_convert_sorts_a_pipe_and_loads_nothing_heavy(plain):
    program = "import sys; from tdt_tui.cli.main import main; main(['convert', '-']); print(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", program], input=plain([2, 1]), capture_output=True, cwd=ROOT)
    *posts, modules = done.stdout.decode().splitlines()
    assert [json.loads(post)["id"] for post in posts] == ["1", "2"]
    assert not {"pyarrow", "chardet", "dateutil", "python_calamine", "numba"} & set(modules.split())


def check_sound_or_refused(read, content):
    with suppress(InputError):
        reading = read(content)
        assert len(set(reading.ids)) == len(reading.ids) and all(reading.ids)
        assert [post.created_at for post in reading.posts] == sorted(post.created_at for post in reading.posts)
        assert all(text.encode().decode() == text for text in reading.texts)


ROWS = b'id,date,text,user\n1,14/03/2021 12:00,"Shut, \xc3\xa9",me\n2,1615723200,Open,you\n'
LINES = b'{"id":"1","created_at":"2021-03-14T12:00:00Z","text":"a &amp; \\ud83d\\ude00"}\n' * 3
SEEDS = [ROWS, LINES, b"[\n" + LINES.replace(b"\n", b",\n") + b"]", *(pack(ROWS) for pack in PACKERS.values())]


@settings(derandomize=True, max_examples=500, deadline=None, database=None)
@given(st.sampled_from(SEEDS), st.lists(st.tuples(st.integers(0, 300), st.integers(0, 9), st.binary(max_size=4))))
def test_mangled_bytes_never_give_a_traceback(read, content, edits):
    for at, length, new in edits[:4]:
        content = content[:at] + new + content[at + length :]
    check_sound_or_refused(read, content)


FIELDS = (
    "text id id_str created_at user author account content data includes entities urls delete status legacy time_us "
    "commit event payload reblog retweeted_status referenced_tweets followers label links tweet 0"
)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.sampled_from([TIME, "", "\ud800", "update", "1"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(FIELDS.split()), inner, max_size=5),
    max_leaves=12,
)


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(st.sampled_from([{}, {"text": "x", "created_at": TIME, "id": "1"}]), st.sampled_from(FIELDS.split()), VALUES)
def test_odd_records_never_give_a_traceback(read, base, field, value):
    check_sound_or_refused(read, [{"text": "sound", "created_at": TIME}, {**base, field: value}])
