"""Reddit: the API's listings with their trees of replies, the dumps, and tables of either."""

import re
from collections.abc import Iterator

from .adaptor import DELETED, NOTICE, Adaptor, Fields, objects, pick, pick_text, post, unescape

_GONE = re.compile(r"\s*\[ ?(removed|deleted)( by [\w ]+?| in response to [\w ]+?\.?)? ?\]\s*", re.IGNORECASE)
_OF_A_COMMENT = ("link_id", "parent_id", "parent", "comment_id")


def _typed(text: str) -> str:
    """Reddit's editor writes a zero-width space for an empty line."""
    return "" if _GONE.fullmatch(text) else unescape(text).replace("&#x200B;", "")


class Reddit(Adaptor):
    title = "Reddit"

    @staticmethod
    def owns(entry: Fields) -> bool:
        if entry.get("kind") in ("Listing", "t1", "t3") and isinstance(entry.get("data"), dict):
            return True
        if isinstance(entry.get("data"), list):  # a page from Pushshift or Arctic Shift
            return any(map(Reddit.owns, objects(entry["data"])[:5]))
        marked = "subreddit" in entry or "link_id" in entry or "created_utc" in entry
        return "text" not in entry and ("selftext" in entry or (marked and "body" in entry))

    def posts(self, entry: Fields) -> Iterator[Fields]:
        if entry.get("kind") == "more":
            self.skip("links to replies that weren't fetched")
        elif inside := objects(entry.get("data")) or objects(entry.get("children")):
            for child in inside:
                yield from self.posts(child)
        elif entry.keys() & {"title", "selftext", "body"}:
            yield from self._post({name: value for name, value in entry.items() if name != "replies"})
            for listing in objects(entry.get("replies")):
                yield from self.posts(listing)
        elif "children" not in entry:
            self.skip(NOTICE)

    def _post(self, entry: Fields) -> Iterator[Fields]:
        comment = pick(entry, "body") is not None and pick(entry, *_OF_A_COMMENT) is not None
        parts = ["" if comment else pick_text(entry, "title"), pick_text(entry, "selftext", "body")]
        text = "\n\n".join(filter(None, map(_typed, parts)))
        if any(parts) and not text:
            self.skip(DELETED)
            return
        if _GONE.fullmatch(parts[1]):
            self.tally.remarks["submission(s) have only their title, since the body was removed"] += 1
        time = pick(entry, "created_utc", "created", "date")
        yield post(entry, text, pick(entry, "id", "comment_id", "name"), pick(entry, "author.name"), time)
