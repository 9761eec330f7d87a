"""Each platform's export gives its posts as they were typed. All the examples are invented."""

import json
from pathlib import Path

import openpyxl
import pandas as pd
import pytest

import modeling_discre
from modeling_discre.formats.posts import Columns, PostReader
from modeling_discre.formats.tables import ReadOptions

EXPORTS = Path(__file__).with_name("exports")
NOON = "2022-05-01T12:00:00+00:00"


def save(name, content):
    Path(name).write_text(content if isinstance(content, str) else json.dumps(content), encoding="utf-8")
    return name


def lines(*entries):
    return "".join(json.dumps(entry) + "\n" for entry in entries)


def read(source, *keep, **options):
    """Each post's id, text and kept cells, and the reader."""
    reader = PostReader(source, Columns(keep=keep), **options)
    rows = [(i, text, *kept) for p in reader for i, text, kept in zip(p.ids, p.texts, p.kept, strict=True)]
    return rows, reader


@pytest.mark.parametrize("folder", [EXPORTS, EXPORTS.with_name("saved")], ids=lambda folder: folder.name)
def test_the_examples(folder, discre, monkeypatch):
    parser = modeling_discre.load_parser()
    monkeypatch.setattr(modeling_discre, "load_parser", lambda *_: parser)
    for name, expected in json.loads(folder.with_suffix(".expected.json").read_text(encoding="utf-8")).items():
        records = list(map(json.loads, discre("parse", folder / name, *expected.get("options", ())).out.splitlines()))
        assert len(records) == expected.get("count", len(records)), name
        assert not any(expected.get("absent", "\0") in record["text"] for record in records), name
        for key, fits in (("beginnings", str.startswith), ("endings", str.endswith)):
            if key in expected:
                assert all(fits(r["text"], part) for r, part in zip(records, expected[key], strict=True)), name
        if "connectives" in expected:
            found = [[r["connective"]["text"] for r in record["relations"] if r["connective"]] for record in records]
            assert found == expected["connectives"], name


@pytest.mark.parametrize(
    ("name", "first"),
    [
        ("twarc.csv", ("11", "user1", "2022-05-01T10:00:00+00:00")),
        ("reddit_listing.json", ("a1", "user1", "2022-04-15T05:20:00+00:00")),
        ("RC_2022-05.zst", ("c0", "user0", "2022-04-15T05:20:00+00:00")),
        ("mastodon.json", ("51", "user1", "2023-01-05T10:00:00+00:00")),
        ("telegram.json", (2, "user1", "2023-02-01T09:01:00")),
        ("whatsapp.txt", (0, "user1", "2023-02-13T09:01:00")),
        ("messenger.json", (0, "user1", "2022-04-15T05:20:00+00:00")),
        ("youtube.json", ("y1", "user1", "2024-03-01T10:00:00+00:00")),
    ],
)
def test_id_author_and_time(name, first):
    (row_id, _, *others), *_ = read(EXPORTS / name, "author", "time")[0]
    assert (row_id, *others) == first


@pytest.mark.usefixtures("parser")
def test_the_summary_names_the_platform_and_counts_what_it_skipped(discre):
    result = discre("parse", EXPORTS / "twitter_v1.jsonl", "--group-by", "author")
    assert [json.loads(line)["author"] for line in result.out.splitlines()] == ["user1", "user2", "user3"]
    assert "from X (Twitter), and skipped 2 of its entries" in result.err and "notices" in result.err
    assert "skipped 2" in discre("parse", EXPORTS / "twitter_v1.jsonl", "--quiet").err


@pytest.mark.usefixtures("parser")
def test_a_source_is_forced_or_turned_off(discre):
    def texts(*arguments):
        return [json.loads(line)["text"] for line in discre("parse", *arguments).out.splitlines()]

    assert texts(EXPORTS / "twarc.csv", "--source", "plain")[1] == r"We left early\nBecause the baby was tired"
    assert len(texts(EXPORTS / "whatsapp.txt", "--source", "plain")) == 4
    save("a.csv", "title,body\nHi,there\n,[deleted]\n")
    assert (texts("a.csv"), texts("a.csv", "--source", "Reddit")) == (["there", "[deleted]"], ["Hi\n\nthere"])
    for source in ("youtube", "whatsapp"):
        assert "holds no posts in the form" in discre("parse", "a.csv", "--source", source, status=1).err
    assert "sources are bluesky" in discre("parse", "a.csv", "--source", "myspace", status=1).err


def test_twitter_pages_streams_and_flattened_tweets():
    original = {"id": "9", "text": "Long…", "note_tweet": {"text": "Long &amp; whole &copy"}}
    retweet = {"id": "1", "author_id": "5", "text": "RT @bo: Lo…", "created_at": "2022-05-01T12:00:00.000Z"}
    link = {"type": "retweeted", "id": "9"}
    includes = {"users": [{"id": "5", "username": "ana"}], "tweets": [original]}
    entries = lines(
        {"data": [retweet | {"referenced_tweets": [link]}], "includes": includes},
        {"meta": {"result_count": 0}},
        {"data": retweet | {"referenced_tweets": [link]}, "includes": includes, "matching_rules": []},
        retweet | {"referenced_tweets": [link | original], "author": {"username": "ana"}},
    )
    rows, reader = read(save("a.jsonl", entries), "author", "time", "author.username")
    assert [row[:4] for row in rows] == [("1", "Long & whole &copy", "ana", NOON)] * 3 and rows[2][4] == "ana"
    assert reader.tally.passed_over.total() == 1 and "3 retweet(s)" in reader.notes[0]


def test_twitter_searches_tables_and_cut_tweets():
    tweets = [
        {"id": 1, "id_str": "1", "text": "Cut… https://t.co/x", "extended_tweet": {"full_text": r"In C:\new"}},
        {"id": 2, "id_str": "2", "text": "Lost… https://t.co/x", "truncated": True},
    ]
    pd.json_normalize(tweets).to_csv("a.csv")
    for source in (save("a.json", {"statuses": tweets}), "a.csv", pd.json_normalize(tweets), tweets):
        rows, reader = read(source)
        assert rows == [("1", r"In C:\new"), ("2", "Lost… https://t.co/x")] and "1 tweet(s) look cut" in reader.notes[0]
    assert read(save("b.jsonl", lines({"text": "a"}, {"full_text": "b"})))[0] == [(0, "a"), (1, "b")]


def test_twarc_s_line_breaks_in_any_table_and_mixed_text_columns():
    tweet = {"id": "1", "text": r"We left\nBut why", "public_metrics.like_count": "2"}
    pd.DataFrame([tweet]).to_csv("a.tsv", sep="\t", index=False)
    assert read("a.tsv")[0] == [("1", "We left\nBut why")]
    assert read(save("a.jsonl", lines(tweet)))[0] == [("1", tweet["text"])]
    save("b.csv", f"text\n{tweet['text']}\n")
    assert (read("b.csv")[0], read("b.csv", platform="twarc")[0]) == ([(0, tweet["text"])], [(0, "We left\nBut why")])
    assert read(save("c.csv", "text,full_text\nShort,\nLo…,Long\n"))[0] == [(0, "Short"), (1, "Long")]


def test_a_table_that_was_tidied_by_hand():
    header, _, rows = (EXPORTS / "twarc.csv").read_text().partition("\n")
    save("a.csv", f"{header.replace('_', ' ').title()}\n{rows}")
    assert read("a.csv", "author")[0] == read(EXPORTS / "twarc.csv", "author")[0]
    assert read(save("b.csv", "Subreddit,Title,Body\nx,Why?,So\n"))[0] == [(0, "Why?\n\nSo")]
    listing = json.loads((EXPORTS / "reddit_listing.json").read_text())
    assert read(pd.json_normalize(listing["data"]["children"]))[0] == read(EXPORTS / "reddit_listing.json")[0]
    save("c.csv", (EXPORTS / "qualtrics.csv").read_text().replace("\n", "\n,,\n"))
    assert read("c.csv")[0] == read(EXPORTS / "qualtrics.csv")[0]


@pytest.mark.parametrize("wrapper", ["data", "posts"])
@pytest.mark.parametrize("platform", [None, "reddit"])
def test_posts_that_a_scraper_wrapped(wrapper, platform):
    submission = {"id": "s", "subreddit": "x", "title": "Why?", "selftext": "A &amp; B"}
    save("a.json", {"metadata": {"total": 1}, wrapper: [submission]})
    assert read("a.json", platform=platform)[0] == [("s", "Why?\n\nA & B")]


@pytest.mark.parametrize(
    ("name", "content", "text"),
    [
        ("a.txt", "2023-02-13 21:05 - I left early\n", "2023-02-13 21:05 - I left early"),
        ("a.csv", "text,truncated\nA &amp; B,no\n", "A &amp; B"),
        ("a.json", {"data": [{"body": "A &amp; B"}], "includes": {}}, "A &amp; B"),
    ],
)
def test_an_ordinary_file_is_not_taken_for_an_export(name, content, text):
    rows, reader = read(save(name, content))
    assert (rows, reader.tally.sources) == ([(0, text)], [])


def test_markup_that_is_read_as_text_gets_a_note():
    assert "web page" in read(save("messages.html", "<!DOCTYPE html>\n<html><p>Hi</p></html>"))[1].notes[0]
    reader = PostReader(EXPORTS / "mastodon.json", Columns(text="content"))
    assert next(iter(reader)).texts[0].startswith("<p>") and "without --text-column" in reader.notes[0]


def test_an_archive_s_long_posts_are_joined_to_their_tweets():
    Path("data").mkdir()
    tweet = {"id_str": "1", "full_text": "Long… https://t.co/x", "created_at": "Sun May 01 12:00:00 +0000 2022"}
    note = {"noteTweetId": "7", "createdAt": "2022-05-01T12:00:00.000Z", "core": {"text": "Long and whole"}}
    save("data/tweets.js", "window.YTD.tweets.part0 = " + json.dumps([{"tweet": tweet}], indent=2))
    save("data/note-tweet.js", "window.YTD.note_tweet.part0 = " + json.dumps([{"noteTweet": note}]))
    assert read("data", "time")[0] == [("1", "Long and whole", NOON)]
    assert read("data/note-tweet.js")[0] == [("7", "Long and whole")]


def test_a_reddit_thread_is_read_to_its_last_reply():
    def listing(*things):
        return {"kind": "Listing", "data": {"children": [{"kind": kind, "data": data} for kind, data in things]}}

    more = ("more", {"id": "m", "children": ["x"]})
    reply = listing(("t1", {"id": "c2", "body": "&gt; a\n\n&amp;#x200B;b", "replies": ""}), more)
    thread = [
        listing(("t3", {"id": "s", "title": "Why?", "selftext": "Because"})),
        listing(
            ("t1", {"id": "c1", "body": "[deleted]", "replies": reply}),
            ("t1", {"id": "c3", "body": "[ Removed by Reddit ]"}),
        ),
    ]
    rows, reader = read(save("a.json", thread))
    assert rows == [("s", "Why?\n\nBecause"), ("c2", "> a\n\nb")]
    assert sorted(reader.tally.passed_over.values()) == [1, 2]


def test_a_reddit_table_keeps_its_types_and_a_comment_lacks_its_thread_s_title():
    frame = pd.DataFrame({"id": [7], "title": ["Why?"], "body": ["So"], "link_id": ["t3_a"], "score": [3]})
    (posts,) = PostReader(frame, Columns(keep=("score",)))
    assert (posts.ids, posts.texts, str(posts.id_type), str(posts.kept_types["score"])) == (
        [7],
        ["So"],
        "int64",
        "int64",
    )


def test_mastodon_boosts_links_and_archives():
    link = '<a href="x"><span class="invisible">https://</span><span>example.org/a</span></a>'
    status = {
        "id": "1",
        "account": {"acct": "ana"},
        "content": "",
        "reblog": {"content": f"<p>a<br />b {link} &lt;3</p>"},
    }
    picture = {"id": "2", "account": {"acct": "ana"}, "content": ""}
    assert read(save("a.json", [status, picture]))[0] == [("1", "a\nb https://example.org/a <3")]
    note = {"type": "Create", "actor": "ana", "published": NOON, "object": {"id": "n", "content": "<p>a</p><p>b</p>"}}
    outbox = {"type": "OrderedCollection", "orderedItems": [{"type": "Announce", "object": "https://x"}, note]}
    assert read(save("outbox.json", outbox), "author", "time")[0] == [("n", "a\n\nb", "ana", NOON)]


def test_a_whole_telegram_account():
    message = {"id": 1, "type": "message", "date": "2022-05-01T14:00:00", "date_unixtime": "1651406400", "from": "ana"}
    chats = [
        {"name": "One", "messages": [message | {"text": [{"type": "text_link", "text": "here", "href": "x"}, "!"]}]},
        {"name": "Two", "messages": [message | {"text": "", "photo": "a.jpg"}, message | {"text": "hi"}]},
    ]
    save("result.json", {"about": "Your data", "chats": {"about": "Chats", "list": chats}})
    assert read("result.json", "chat", "time")[0] == [(1, "here!", "One", NOON), (1, "hi", "Two", NOON)]
    save("a.json", {"messages": [message | {"text": "hi", "forwarded_from": "Bo"}]})
    assert "1 message(s) were forwarded" in read("a.json")[1].notes[0]
    assert read("result.json", options=ReadOptions(records="chats.list.messages"))[0] == [(1, "here!"), (1, "hi")]


def test_messenger_names_notices_and_encrypted_chats():
    sent = {"sender_name": "Zoë Li".encode().decode("latin-1"), "timestamp_ms": 1651406400000}
    others = [
        {"photos": []},
        {"is_unsent": True},
        {"content": "Called", "call_duration": 0},
        {"content": "Liked a message"},
    ]
    others.append({"content": "Zoë sent an attachment.".encode().decode("latin-1")})
    messages = [sent | other for other in (*others, {"content": "Bo left the group."}, {"content": "café"})]
    rows, reader = read(save("a.json", {"participants": [], "messages": messages}), "author")
    assert (
        rows == [(0, "Bo left the group.", "Zoë Li"), (1, "café", "Zoë Li")] and reader.tally.passed_over.total() == 5
    )
    message = {"senderName": "Zoë", "isUnsent": False, "text": "hi 😭", "timestamp": 1651406400000}
    assert read(save("b.json", {"messages": [message]}), "author", "time")[0] == [(0, "hi 😭", "Zoë", NOON)]


def test_youtube_pages_without_the_original_text():
    comment = {"id": "y", "snippet": {"textDisplay": "It&#39;s <b>late</b><br>so bye", "likeCount": 2}}
    thread = {"snippet": {"videoId": "v", "topLevelComment": comment, "totalReplyCount": 3}}
    rows, reader = read(save("a.jsonl", lines({"items": [thread]}, {"items": [comment]})), "videoId", "likeCount")
    assert rows == [("y", "It's late\nso bye", "v", 2), ("y", "It's late\nso bye", None, 2)]
    assert reader.notes[0].startswith("3 repl")


@pytest.mark.parametrize(
    "stamp",
    [
        "13/02/2023, 21:05 - ",
        "2/13/23, 9:05\u202fPM - ",
        "13.02.23, 21:05 - ",
        "13/2/2023 9:05 p. m. - ",
        "2023-02-13 21.05 - ",
        "[13/02/2023, 21:05:00] ",
        "\u200e[2/13/23, 9:05:00 PM] ",
    ],
)
def test_whatsapp_in_any_phone_s_form(stamp):
    chat = [
        'Ana changed the subject to "a: b"',
        "Club: \u200eMessages and calls are end-to-end encrypted.",
        "Ana: note: one\r\n\r\ntwo, 3 <This message was edited>",
        "Ana: <Media omitted>",
        "Ana: \u200eimage omitted",
        "Ana: video omitted",
        "Ana: This message was deleted",
        'Bo "B" Li: hi',
        "\u202a+44 20\u202c: IMG-1.jpg (file attached)\nLook",
    ]
    rows, reader = read(save("_chat.txt", "".join(f"{stamp}{line}\r\n" for line in chat)), "author", "time")
    when = "2023-02-13T21:05:00"
    assert rows == [
        (0, "note: one\n\ntwo, 3", "Ana", when),
        (1, "hi", 'Bo "B" Li', when),
        (2, "Look", "+44 20", when),
    ]
    assert reader.tally.passed_over.total() == 6 and not reader.notes


def test_whatsapp_dates_are_settled_by_the_whole_chat_or_stay_as_typed():
    def first(*dates):
        rows, reader = read(save("a.txt", "".join(f"{date}, 09:00 - Ana: hi\n" for date in dates)), "time")
        return rows[0][2][:10], bool(reader.notes)

    assert first("01/02/2023", "01/13/2023") == first("01/02/2023", "02/01/2023") == ("2023-01-02", False)
    assert first("01/02/2023", "13/02/2023") == ("2023-02-01", False)
    assert first("01/02/2023") == ("01/02/2023", True)


def test_qualtrics_in_each_form():
    rows, _ = read(EXPORTS / "qualtrics.csv", "time")
    assert rows[0] == ("R_1", "I took the train because the road was shut", "2024-01-02T10:00:00")
    grid = [
        ["Status", "ResponseId", "Q1", "Q2"],
        ["Response Type", "Response ID", "Why?", "Age"],
        ["Survey Preview", "R_0", "test", "1"],
        ["IP Address", "R_1", "Because I can", "30"],
    ]
    book = openpyxl.Workbook()
    for row in grid:
        book.active.append(row)
    book.save("a.xlsx")
    Path("a.tsv").write_text("".join("\t".join(row) + "\n" for row in grid), encoding="utf-16")
    for name in ("a.xlsx", "a.tsv"):
        (posts,) = PostReader(name, Columns(text="Q1"))
        assert (posts.ids, posts.texts) == (["R_1"], ["Because I can"])
        assert read(name)[0] == [("R_1", "Because I can")]
    grid[3][3] = "I would rather not say"
    with pytest.raises(ValueError, match="--text-column 'Q2'"):
        read(save("b.csv", "".join(",".join(row) + "\n" for row in grid)))


@pytest.mark.parametrize("key", ["results", "comments"])
@pytest.mark.parametrize("form", [json.dumps, lambda value: lines(value, {"data": {}})])
def test_the_path_to_nested_records_is_suggested_and_followed(key, form):
    pages = [{"tags": [{"name": "a"}], key: [{"id": number, "body": "I left since it rained"}]} for number in (1, 2)]
    save("a.json", form({"status": 200, "data": {"pages": pages}}))
    with pytest.raises(ValueError, match=f"--records 'data.pages.{key}'"):
        read("a.json")
    rows, _ = read("a.json", options=ReadOptions(records=f"data.pages[].{key}"))
    assert rows == [(1, "I left since it rained"), (2, "I left since it rained")]
    with pytest.raises(ValueError, match=f"no records under 'data.posts'. Try --records 'data.pages.{key}'"):
        read("a.json", options=ReadOptions(records="data.posts"))


def test_a_wrapper_with_a_message_of_its_own_is_not_taken_quietly_for_the_post():
    _, reader = read(save("a.json", {"message": "ok", "data": {"rows": [{"words": "I left since it rained"}]}}))
    assert "--records 'data.rows'" in reader.notes[0]
    with pytest.raises(ValueError, match="--records 'data.comments'"):
        read(save("a.json", {"data": {"comments": [{"words": "I left since it rained"}]}}))
