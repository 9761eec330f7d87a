"""YouTube: the Data API's lists of comment threads and of comments."""

from collections.abc import Iterator

from .adaptor import NOTICE, Adaptor, Fields, html_text, objects, pick, pick_text, post

_UNFETCHED = "reply(ies) are counted by their threads but not included in them"


class YouTube(Adaptor):
    title = "YouTube"

    @staticmethod
    def owns(entry: Fields) -> bool:
        snippet = next(iter(objects(entry.get("snippet"))), entry)
        return (
            pick_text(entry, "kind").startswith("youtube#comment")
            or "topLevelComment" in snippet
            or ("text" not in entry and bool(snippet.keys() & {"textOriginal", "textDisplay"}))
            or any(map(YouTube.owns, objects(entry.get("items"))[:1]))
        )

    def posts(self, entry: Fields) -> Iterator[Fields]:
        snippet = next(iter(objects(entry.get("snippet"))), entry)
        if "items" in entry:
            for item in objects(entry["items"]):
                yield from self.posts(item)
        elif top := objects(snippet.get("topLevelComment")):
            replies = [reply for held in objects(entry.get("replies")) for reply in objects(held.get("comments"))]
            total = snippet.get("totalReplyCount")
            if isinstance(total, int) and total > len(replies):
                self.tally.remarks[_UNFETCHED] += total - len(replies)
            for comment in (*top, *replies):
                for found in self.posts(comment):
                    yield found | {"videoId": snippet.get("videoId") or found.get("videoId")}
        elif snippet.keys() & {"textOriginal", "textDisplay"}:
            text = pick_text(snippet, "textOriginal") or html_text(pick_text(snippet, "textDisplay"))
            author = pick(snippet, "authorDisplayName", "authorChannelId.value")
            yield post(snippet | entry, text, pick(entry, "id"), author, pick(snippet, "publishedAt"))
        else:
            self.skip(NOTICE)
