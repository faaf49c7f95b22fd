"""Tables as people save them, on synthetic rows."""

import csv
import io
import zipfile
from datetime import UTC, datetime
from xml.sax.saxutils import escape

import pyarrow as pa
import pytest
from pyarrow import parquet

from tdt_tui.errors import ConfigError, InputError
from tdt_tui.posts import Post
from tdt_tui.sources.blocks import BLOCK_BYTES

HEADER = ["id", "created_at", "text", "author", "followers"]
POSTS = [
    Post(datetime(2021, 3, 4, 9, 5, tzinfo=UTC), 'Café "Weir"; shut,\nagain £5', "11", "first_user", 1200),
    Post(datetime(2021, 3, 14, 19, 30, tzinfo=UTC), "It’s open", "12", "second_user", 7),
]


def table(time_format="%Y-%m-%dT%H:%M:%SZ", header=HEADER, **dialect):
    text = io.StringIO()
    rows = [[post.id, post.created_at.strftime(time_format), post.text, post.author, post.followers] for post in POSTS]
    csv.writer(text, **{"lineterminator": "\n", **dialect}).writerows([header, *rows])
    return text.getvalue()


RESAVED = {
    "semicolons": table(delimiter=";"),
    "tabs": table(delimiter="\t"),
    "all quoted": table(quoting=csv.QUOTE_ALL),
    "CRLF": table(lineterminator="\r\n"),
    "byte-order mark": table().encode("utf-8-sig"),
    "UTF-16": table(delimiter="\t").encode("utf-16"),
    "Windows-1252": table().encode("cp1252"),
    "header in words": table(header=["Tweet ID", "Created At ", "TEXT", "Screen Name", "Followers"]),
    "title": "Posts, as of March\n\n" + table(),
    "separator line": "sep=;\n" + table(delimiter=";"),
    "empty rows": table().replace("\n12", "\n\n,,,,\n  \n12") + ",,,,\n",
    "two exports joined": table() + table(),
    "thousands": table().replace("1200", '"1,200"'),
    "exponent": table().replace("1200", "1.200E+03"),
}


@pytest.mark.parametrize("how", RESAVED)
def test_a_resaved_table_gives_the_same_posts(read, how):
    reading = read(RESAVED[how])
    assert (reading.posts, reading.skipped) == (POSTS, 0)


@pytest.mark.parametrize(
    "spelling",
    [
        *("%Y-%m-%d %H:%M", "%Y/%m/%d %H:%M:%S", "%Y-%m-%d %H.%M.%S", "%Y%m%d%H%M%S", "%Y-%m-%d %H:%M:%S UTC"),
        *("%d/%m/%Y %H:%M", "%m/%d/%y %I:%M %p", "%d.%m.%Y, %H:%M:%S", "%d-%m-%Y %H.%M", "%H:%M %d/%m/%Y"),
        *("%a %b %d %H:%M:%S +0000 %Y", "%a, %d %b %Y %H:%M:%S GMT", "%b %d, %Y · %I:%M %p UTC", "%d-%b-%y %H:%M"),
    ],
)
def test_date_spellings(read, spelling):
    assert read(table(spelling)).posts == POSTS


@pytest.mark.parametrize(
    "time",
    [
        *("1615723200", "1615723200.0", "1615723200000", "1615723200000000", "1.6157232e+12", "44269.5"),
        *("2021-03-14 04:00:00 -0800", "2021-03-14 07:00:00 EST", "Sun Mar 14 05:00:00 PDT 2021"),
        "Sun Mar 14 2021 13:00:00 GMT+0100 (Central European Standard Time)",
    ],
)
def test_epochs_and_zones(read, time):
    assert read(f"date,text\n{time},x\n").posts[0].created_at == datetime(2021, 3, 14, 12, tzinfo=UTC)


@pytest.mark.parametrize("time", ["1.61572E+12", "12:00", "14 March", "03 04 2021", "0001-01-01T00:00:00Z", "7"])
def test_half_a_time_is_not_guessed_at(read, time):
    with pytest.raises(InputError, match="is not a time"):
        read(f"date,text\n{time},x\n")


def test_day_order_is_settled_by_a_late_row_or_asked_for(read):
    doubtful = "date,text\n" + "03/04/2021 10:00,a row that is only here to fill blocks\n" * 6000
    assert read(doubtful + "13/04/2021 10:00,x\n").posts[0].created_at.month == 4
    assert read(doubtful + "04/13/2021 10:00,x\n").posts[0].created_at.month == 3
    assert read(doubtful, date_order="dmy").posts[0].created_at.month == 4
    with pytest.raises(InputError, match="'03/04/2021' are ambiguous; give --date-order dmy or --date-order mdy"):
        read(doubtful)
    with pytest.raises(InputError, match="order day and month differently"):
        read("date,text\n13/04/2021,x\n04/13/2021,y\n")


def test_time_zone_applies_only_where_none_is_clear(read):
    rows = "date,text\n2021-07-01 12:00,a\n2021-07-01 12:00 IST,b\n2021-07-01 12:00Z,c\n"
    assert [post.created_at.hour for post in read(rows, time_zone="Europe/Dublin").posts] == [11, 11, 12]
    assert [post.created_at.hour for post in read(rows, time_zone="+05:30").posts] == [6, 6, 12]
    assert "line 3 (the zone in '2021-07-01 12:00 IST' is unclear; give --time-zone)" in read(rows).problems
    with pytest.raises(ConfigError, match="unknown time zone"):
        read(rows, time_zone="Middle/Earth")


def test_other_encodings_are_named_and_can_be_given(read):
    rows = "date,text\n2021-03-14,Наводнение у моста\n"
    guessed = read(rows.encode("cp1251"))
    assert guessed.texts == ["Наводнение у моста"] == read(rows.encode("koi8-r"), encoding="koi8-r").texts
    assert "read as Windows-1251; if that is wrong, give --encoding" in guessed.problems


@pytest.mark.parametrize(
    ("encoding", "stray"),
    [("utf-8", b"\xff"), ("utf-8-sig", b"\xff"), ("utf-16", b"\x3d\xd8"), ("utf-16-be", b"\xd8\x3d")],
)
def test_a_stray_byte_or_lone_surrogate_costs_one_character(read, encoding, stray):
    rows = ("date,text\n" + "2021-03-14,café\n" * 3 + "2021-03-15,a?b\n").encode(encoding)
    reading = read(rows.replace("?".encode(encoding)[-len(stray) :], stray))
    assert reading.texts == ["café"] * 3 + ["a\ufffdb"]
    assert "read as U+FFFD" in reading.problems


def test_a_first_accent_that_straddles_two_blocks(read):
    start = "date,text\n2021-03-14,".ljust(BLOCK_BYTES - 1, "x")
    assert read(start + "é\n").texts[0].endswith("xé")


def test_a_cell_that_opens_like_json_is_still_a_cell(read):
    assert read('date,text\n2021-03-14,"Shut\n[ {or not"\n').texts == ["Shut\n[ {or not"]


def test_windows_1252_is_found_after_a_long_plain_start(read):
    rows = "date,text\n" + "2021-03-14,a row that is only here to fill blocks\n" * 6000 + "2021-03-15,It’s £5\n"
    assert read(rows.encode("cp1252")).texts[-1] == "It’s £5"


RETWEET = Post(datetime(2021, 3, 14, 12, tzinfo=UTC), "RT @first_user: A & B\nhttps://example.org/w", "20", "me")
TOOLS = {
    "twarc-csv": "id,referenced_tweets.retweeted.id,retweeted_username,created_at,text,entities.urls,author.username,"
    '__twarc.version\n20,10,first_user,2021-03-14T12:00:00.000Z,A &amp; B\\nhttps://t.co/a1,"[""https://example.org/w""]",me,2',
    "rtweet": "status_id,created_at,screen_name,text,urls_t.co,urls_expanded_url,reply_to_status_id,retweet_status_id,"
    'retweet_screen_name\nx20,2021-03-14T12:00:00Z,me,"A &amp; B\nhttps://t.co/a1",https://t.co/a1,https://example.org/w,NA,x10,first_user',
    "twint": "id,date,time,username,name,tweet,urls,reply_to\n"
    "20,2021-03-14,12:00:00,me,Me,\"RT @first_user: A & B\nhttps://t.co/a1\",['https://example.org/w'],[{'id': '1'}]",
    "TAGS": "id_str,from_user,text,created_at,time,entities_str\n"
    '20,me,"RT @first_user: A &amp; B\nhttps://t.co/a1",Sun Mar 14 12:00:00 +0000 2021,14/03/2021 13:00:00,'
    '"{""urls"":[{""url"":""https://t.co/a1"",""expanded_url"":""https://example.org/w""}]}"',
    "twitteR": ',text,created,replyToSID,id,screenName\n1,"RT @first_user: A &amp; B\nhttps://example.org/w",'
    "2021-03-14 12:00:00,NA,20,me",
}


@pytest.mark.parametrize("tool", TOOLS)
def test_each_tools_columns(read, tool):
    (post,) = read(TOOLS[tool]).posts
    assert post.retweet_of == ("10" if tool in ("twarc-csv", "rtweet") else "")
    assert post == Post(RETWEET.created_at, RETWEET.text, RETWEET.id, RETWEET.author, retweet_of=post.retweet_of)


def test_columns_by_name_or_number(read):
    rows = "4;2021-03-14;Shut\r5;2021-03-15;Open\r"
    with pytest.raises(InputError, match="among 1 'n', 2 'wann', 3 'was'; give --text-column and --time-column"):
        read("n;wann;was\r" + rows)
    assert read("n;wann;was\r" + rows, text_column="Was", time_column="wann").texts == ["Shut", "Open"]
    assert read(rows, text_column="3", time_column="2", id_column="1").ids == ["4", "5"]
    with pytest.raises(InputError, match="no column 'who'"):
        read(table(), author_column="who")


def test_a_cut_row_costs_only_itself(read):
    rows = [f'{n},2021-03-14,"Shut, {n}",me\n' for n in range(8)]
    rows[2], rows[5] = '2,2021-03-14,"Shu\n', "5,2021-03-14,Shu\n"
    reading = read("id,date,text,user\n" + "".join(rows))
    assert reading.ids == list("013467")
    assert "line 4 (" in reading.problems and "line 7 (3 cells, not 4)" in reading.problems


def test_tabs_with_no_quoting(read):
    texts = ['"Shut" they say', '"open at last', 'so they say"']
    assert read("date\ttext\n" + "".join(f"2021-03-14\t{text}\n" for text in texts)).texts == texts


def test_quotes_that_never_pair_up_are_refused(read):
    with pytest.raises(InputError, match="quotes do not pair up"):
        read("date,text\n" + 'x","y\n' * 20_000)


def test_parquet(read):
    columns = {
        "id": [int(post.id) for post in POSTS],
        "created_at": pa.array([post.created_at for post in POSTS], pa.timestamp("ns", "Asia/Tokyo")),
        "text": [post.text for post in POSTS],
        "user": [{"screen_name": post.author, "followers_count": float(post.followers)} for post in POSTS],
    }
    saved = io.BytesIO()
    parquet.write_table(pa.table(columns), saved)
    assert read(saved.getvalue()).posts == POSTS
    with pytest.raises(InputError, match="truncated or damaged Parquet"):
        read(saved.getvalue()[:-20])


def workbook(rows):
    """The least that makes an xlsx file."""

    def cell(value):
        return f'<c t="str"><v>{escape(value)}</v></c>' if isinstance(value, str) else f"<c><v>{value}</v></c>"

    kind = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    link = '<Relationships><Relationship Id="a" Type="' + kind + '/{}" Target="{}"/></Relationships>'
    sheet = "".join(f"<row>{''.join(map(cell, row))}</row>" for row in rows)
    saved = io.BytesIO()
    with zipfile.ZipFile(saved, "w") as book:
        book.writestr("_rels/.rels", link.format("officeDocument", "xl/workbook.xml"))
        book.writestr("xl/_rels/workbook.xml.rels", link.format("worksheet", "worksheets/sheet1.xml"))
        book.writestr(
            "xl/workbook.xml", f'<workbook xmlns:r="{kind}"><sheets><sheet name="s" r:id="a"/></sheets></workbook>'
        )
        book.writestr("xl/worksheets/sheet1.xml", f"<worksheet><sheetData>{sheet}</sheetData></worksheet>")
    return saved.getvalue()


def test_workbook(read):
    days = [post.created_at.timestamp() / 86_400 + 25_569 for post in POSTS]
    rows = [[int(post.id), day, post.text, post.author, post.followers] for post, day in zip(POSTS, days, strict=True)]
    assert read(workbook([["Posts"], HEADER, *rows])).posts == POSTS
    with pytest.raises(InputError, match="truncated or damaged workbook"):
        read(workbook([HEADER, *rows])[:-30])


@pytest.mark.parametrize("ruined", ["5.70306E+17", "5,70306E+17", "570306000000000000"])
def test_ruined_ids_lose_no_post_and_still_mark_repeats(read, ruined):
    reading = read("id;date;text\n" + "".join(f"{ruined};2021-03-14;{text}\n" for text in "abab"))
    assert reading.texts == ["a", "b"]
    assert len(set(reading.ids)) == 2


@pytest.mark.parametrize("row", ["14 March 2021,12:00", "2021-03-14,2021-03-14 12:00", "2021-03-14 12:00,13:00"])
def test_date_and_time_columns_are_joined(read, row):
    assert read(f"Date,Time,Text\n{row},x\n").posts[0].created_at == datetime(2021, 3, 14, 12, tzinfo=UTC)


def test_a_given_encoding_is_obeyed_or_refused(read):
    assert read(b"\xef\xbb\xbfdate,text\n2021-03-14,a\xffb\n", encoding="utf-8").texts == ["a\ufffdb"]
    with pytest.raises(InputError, match="not in the encoding utf-16"):
        read(table(), encoding="utf-16")
