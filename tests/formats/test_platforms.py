"""Entries that aren't posts get no row, and posts that look like them keep theirs. All the examples are invented."""

import json
from pathlib import Path

import pandas as pd
import pytest

from modeling_discre.formats.authorship import SHARE
from modeling_discre.formats.posts import Columns, PostReader

SAVED = Path(__file__).with_name("saved")


def save(name, content):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(content if isinstance(content, str) else json.dumps(content), encoding="utf-8")
    return name


def read(source, *keep, **columns):
    (posts,) = PostReader(source, Columns(keep=keep, **columns))
    return posts


def test_namesakes_are_two_writers_and_forwards_are_shares():
    posts = read(SAVED / "telegram_namesakes.json", "author")
    assert posts.kept == [["Alex"], ["Alex (user2)"], ["user3"]] and posts.writers == ["user1", "user2", "user3"]
    message = {"type": "message", "date": "2023-03-15T10:00:00", "from": "Al", "from_id": "user1", "text": "Hi"}
    quote = ["So", {"type": "blockquote", "text": "It rose\nfast"}, "No"]
    posts = read(save("a.json", {"messages": [message | {"text": quote}, message | {"forwarded_from": None}]}))
    assert posts.kinds == {1: SHARE} and posts.texts[0] == "So\n> It rose\n> fast\nNo"


def test_a_slack_export_s_folder():
    save("team/users.json", [{"id": "U1", "name": "ana"}, {"id": "U2", "name": "bo"}])
    save("team/channels.json", [{"id": "C1", "name": "general", "purpose": {"value": "All of us"}}])
    save("team/integration_logs.json", []), save("team/canvases.json", [{"id": "F1"}])
    sent = {"type": "message", "user": "U1", "ts": "1709280060.000200"}
    messages = [
        {"text": "<@U2> <!here> see <#C1|general>, <https://a.org/x_y_z> or <mailto:a@b.org|me> &lt;b&gt;"},
        {"text": "&gt;&gt;&gt; It *rose*\n_fast_", "subtype": "thread_broadcast"},
        {"text": "set the channel topic: Rain", "subtype": "channel_topic"},
        {"text": "This message was deleted.", "subtype": "tombstone"},
        {"text": "Build passed", "bot_id": "B1"},
        {"text": "", "files": [{}]},
    ]
    save("team/general/2024-03-01.json", [sent | message for message in messages])
    posts = read("team", "author", "chat")
    assert posts.texts == ["@bo @here see #general, https://a.org/x_y_z or me <b>", "> It rose\n> fast"]
    assert posts.kept[0] == ["ana", "general"]


def test_discord_s_api_and_table():
    sent = {"id": "1", "mention_everyone": False, "author": {"id": "7", "username": "ana"}}
    messages = [sent | {"type": 19, "content": "**No** <@!8> <:wave:12>"}, sent | {"type": 18, "content": "A thread"}]
    assert read(save("a.json", messages)).texts == ["No @8 :wave:"]
    rows = "".join(
        f"7,ana,2024-02-01T10:00:00Z,{text},,\n" for text in ("Joined the server.", "Joined the server late.")
    )
    posts = read(save("a.csv", "AuthorID,Author,Date,Content,Attachments,Reactions\n" + rows))
    assert (posts.texts, posts.writers) == (["Joined the server late."], ["7"])


def test_bluesky_s_feeds_threads_and_deletions():
    def view(text):
        record = {"$type": "app.bsky.feed.post", "text": text}
        return {"post": {"uri": "at://a", "author": {"did": "did:a", "handle": "ana"}, "record": record}}

    repost = {"$type": "app.bsky.feed.defs#reasonRepost", "by": {"did": "did:b", "handle": "bo"}}
    posts = read(save("a.json", {"feed": [view("One"), view("Two") | {"reason": repost}]}), "author")
    assert (posts.texts, posts.kept, posts.kinds) == (["One", "Two"], [["ana"], ["bo"]], {1: SHARE})
    assert read(save("b.json", {"thread": view("One") | {"replies": [view("Two")]}})).texts == ["One", "Two"]
    assert read(save("c.json", {"posts": [view("One")["post"]]})).texts == ["One"]
    event = {"did": "did:a", "time_us": 1, "kind": "commit"}
    commit = {"collection": "app.bsky.feed.post", "rkey": "k", "operation": "delete"}
    events = [event | {"commit": commit}, event | {"kind": "identity"}]
    events.append(event | {"commit": commit | {"operation": "create", "record": {"text": "One"}}})
    assert read(save("d.jsonl", "\n".join(map(json.dumps, events)))).texts == ["One"]


@pytest.mark.parametrize(("key", "field"), [("videos", "video_description"), ("comments", "text")])
def test_a_tiktok_page(key, field):
    items = [{"id": 7, field: "I ran", "create_time": 1717000000}]
    page = {"data": {key: items, "has_more": False}, "error": {"code": "ok", "message": ""}}
    posts = read(save("a.json", page), "time")
    assert (posts.ids, posts.texts, posts.kept) == ([7], ["I ran"], [["2024-05-29T16:26:40+00:00"]])


def test_zeeschuimer_s_retweets_and_instagram():
    original = {"legacy": {"full_text": "Lo…"}, "note_tweet": {"note_tweet_results": {"result": {"text": "Long"}}}}
    legacy = {"full_text": "RT @bo: L…", "retweeted_status_result": {"result": {"tweet": original}}}
    posts = read([{"source_platform": "x.com", "data": {"tweet": {"rest_id": "1", "legacy": legacy}}}])
    assert (posts.ids, posts.texts, posts.kinds) == (["1"], ["Long"], {0: SHARE})
    data = {"caption": {"text": "Sun"}, "user": {"username": "ana"}}
    posts = read(save("a.ndjson", {"source_platform": "instagram.com", "item_id": "9", "data": data}))
    assert (posts.ids, posts.texts, posts.writers) == (["9"], ["Sun"], ["ana"])


def test_reddit_s_notices_markup_and_joined_tables():
    sent = {"subreddit": "x", "author": "[deleted]", "link_id": "t3_a"}
    comments = [
        {"body": "[ Removed by Reddit on account of violating the content policy. ]"},
        {"body": "Be kind.", "author": "AutoModerator"},
        {"body": "Your post has been removed because it is spam.", "distinguished": "moderator"},
        {"body": "My post was removed because of a_b_c and 2*3*4 at [this](https://a.org/x_(y))"},
    ]
    posts = read([sent | comment for comment in comments])
    assert (posts.texts, posts.writers) == (["My post was removed because of a_b_c and 2*3*4 at this"], [None])
    assert read(save("a.csv", "subreddit,title,selftext,body\nx,Why?,Tell me,So\n")).texts == ["So"]
    assert read(save("b.csv", "created_utc,title,url,body\n1711924200,Why?,u,So\n")).texts == ["Why?\n\nSo"]


def test_a_mastodon_quotation_is_marked():
    content = "<blockquote><p>It rose<br>fast</p></blockquote><p>No</p>"
    assert read([{"content": content, "reblog": None}]).texts == ["> It rose\n> fast\n\nNo"]


@pytest.mark.parametrize("separator", [".", "_"])
def test_youtube_threads_that_pandas_flattened(separator):
    snippet = {"textDisplay": "It&#39;s late", "authorDisplayName": "@ana"}
    thread = {"id": "a", "snippet": {"videoId": "v", "topLevelComment": {"snippet": snippet}}}
    pd.json_normalize([thread], sep=separator).to_csv("a.csv")
    assert (read("a.csv").texts, read("a.csv").writers) == (["It's late"], ["ana"])


def test_surveymonkey_s_second_header_may_be_the_fuller():
    rows = ["Respondent ID,Collector ID,Start Date,End Date,Pets,,,,,Age,Why?", ",,,,A,B,C,D,E,Response,F"]
    rows[1:] = [",,,,A,B,C,D,E,Response,Open-Ended Response,G", "1,2,,,A,,,,,30,I like them"]
    assert read(save("a.csv", "\n".join([rows[0] + ",", *rows[1:]]))).texts == ["I like them"]


@pytest.mark.parametrize(
    "content",
    [
        '"text" "author"\n"1" "He said \\"no\\" so I left" "Ana Li"\n"2" "Me too" NA\n',
        'author\ttext\tcode\n1\tAna Li\tHe said "no" so I left\t\n2\tBo\tMe too\t\n',
        '# From R\n"author"\t"text"\t"code"\n\n"1"\t"Ana Li"\t"He said ""no"" so I left"\t""\n'
        '"2"\t"Bo"\t"Me too"\t""\n',
        '"id","text"\n"r1",7,"He said \\"no\\" so I left"\n"r2",8,"Me too"\n',
        'id\ttext\n1\tHe said "no" so I left\t\n2\tMe too\t\n',  # no row names, but a tab at each end
    ],
)
@pytest.mark.parametrize("name", ["a.csv", "a.txt"])
def test_r_s_row_names(name, content):
    assert read(save(name, content)).texts == ['He said "no" so I left', "Me too"]


def test_a_comma_in_every_text_is_not_taken_for_row_names():
    with pytest.raises(ValueError, match="3 cells"):
        read(save("a.csv", "id,text\n1,Well, we left\n2,No, we stayed\n"))


@pytest.mark.parametrize(
    "content",
    [
        [],
        {"meta": {"result_count": 0}},
        {"data": []},
        {"kind": "Listing", "data": {"children": []}},
        {"kind": "youtube#commentThreadListResponse", "items": []},
        {"name": "Club", "type": "private_group", "id": 1, "messages": []},
        {"participants": [{"name": "Ana"}], "messages": [], "title": "Ana"},
        {"guild": {}, "channel": {"name": "a"}, "messages": []},
        {"data": {"videos": [], "has_more": False}, "error": {"code": "ok", "message": ""}},
        {"feed": [], "cursor": "a"},
        {"type": "OrderedCollection", "orderedItems": []},
        "15/03/2023, 15:04 - Messages and calls are end-to-end encrypted. Tap to learn more.\n",
    ],
)
def test_a_page_or_a_chat_without_posts_gives_no_rows(content):
    assert read(save("a", content)).texts == []


@pytest.mark.parametrize(
    "stamp",
    [
        "15.3.2023 klo 15.04 - ",
        "15.03.23, 3:04 nachm. - ",
        "15/3/23, 3:04 de la tarde - ",
        "15/03/2023 3:04 da tarde - ",
        "15/03/2023 à 15:04 - ",
        "2023-03-15 15 h 04 - ",
        "15.03.2023 ÖS 3:04 - ",
        "15.03.23 г., 15:04 ч. - ",
        "2023/3/15 下午3:04 - ",
        "2023/03/15 午後3:04 - ",
        "2023年3月15日 15:04 - ",
        "[2023. 3. 15. 오후 3:04:00] ",
        "2023년 3월 15일 오후 3:04 - ",
        "15/3/23, 3:04 μ.μ. - ",
        "15/03/23 3.04 sore - ",
        "١٥\u200f/٣\u200f/٢٠٢٣، ٣:٠٤ م - ",
        "15:04, 15/03/2023 - ",
        "[3:04 PM, 3/15/2023] ",
        "3/15/23, 3:04:00 PM: ",
    ],
)
def test_whatsapp_in_other_languages(stamp):
    chat = ["<Multimedia omitido>", "<Без медиафайлов>", "IMG-20230315-WA0001.jpg (bifogad fil)", "<sighs loudly>"]
    chat += ["ENCUESTA:\n¿Dónde?\nOPCIÓN: Aquí (1 voto)", "ubicación: https://maps.google.com/?q=1.0,2.0"]
    posts = read(save("a.txt", "".join(f"{stamp}Ana: {line}\n" for line in chat)), "time")
    assert (posts.texts, posts.kept) == (["<sighs loudly>"], [["2023-03-15T15:04:00"]])


@pytest.mark.parametrize("stamp", ["4 Mar 2023, 15:04 - ", "Mar 4, 2023, 3:04 PM - ", "[04-Mar-23, 3:04:00 PM] "])
def test_whatsapp_with_a_month_s_name_and_a_space_before_the_colon(stamp):
    posts = read(save("a.txt", f"{stamp}Ana : hi\nthere\n{stamp}Bo: ok\n"), "author", "time")
    assert posts.texts == ["hi\nthere", "ok"]
    assert posts.kept == [["Ana", "2023-03-04T15:04:00"], ["Bo", "2023-03-04T15:04:00"]]


def test_whatsapp_s_words_for_the_night():
    chat = "".join(f"15.03.23, {time} - Ana: hi\n" for time in ("12:04 nachts", "1:00 mittags", "11:30 abends"))
    assert [time[11:16] for (time,) in read(save("a.txt", chat), "time").kept] == ["00:04", "13:00", "23:30"]


def test_messenger_keeps_what_only_looks_like_a_notice():
    notices = ["You missed a call from Bo Li.", "Ana started a video chat.", "Ana added Bo Li and Cy to the group."]
    typed = [
        "You added nothing to the group.",
        "You missed a call from work because you slept.",
        "You changed the theme again.",
    ]
    messages = [{"sender_name": "Ana", "timestamp_ms": 1678874400000, "content": text} for text in notices + typed]
    assert read(save("a.json", {"messages": messages})).texts == typed


@pytest.mark.parametrize(
    ("posts", "sample", "others"),
    [
        ("data/tweets.js", "x_archive/tweets.js", ["Your archive.html", "data/README.txt", "assets/LICENSE.txt"]),
        ("inbox/ana_1/message_1.json", "messenger_lookalikes.json", ["autofill_information.json"]),
        ("result.json", "telegram_namesakes.json", ["chats/chat_1/files/notes.txt"]),
        ("_chat.txt", "whatsapp_finnish.txt", ["00000012-prices.csv", "menu.pdf"]),
    ],
)
def test_only_the_posts_of_an_export_s_folder_are_read(posts, sample, others):
    save(f"export/{posts}", (SAVED / sample).read_text(encoding="utf-8"))
    for name in others:
        save(f"export/{name}", "No post")
    assert read("export").texts == read(f"export/{posts}").texts != []


def test_r_s_missing_values_mark_no_share_and_no_comment():
    posts = read(save("a.csv", "subreddit,title,selftext,body,link_id,crosspost_parent\nx,Why?,So,NA,NA,NA\n"))
    assert (posts.texts, posts.kinds) == (["Why?\n\nSo"], {})
    posts = read(save("b.csv", "id_str,text,retweeted_status.text\n1,Hello,NA\n"))
    assert (posts.texts, posts.kinds) == (["Hello"], {})
