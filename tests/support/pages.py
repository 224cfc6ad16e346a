"""Reads HTML and Markdown as a browser or a forge would."""

import json
from collections import Counter
from html.parser import HTMLParser
from typing import Any

from markdown_it import MarkdownIt


class Page(HTMLParser):
    def __init__(self, html: str) -> None:
        super().__init__()
        self.tags: Counter[str] = Counter()
        self.links: list[str | None] = []
        """Addresses outside the page."""
        self.text = ""
        self.data: Any = None
        """The content of its JSON script element."""
        self._in_json = False
        self.feed(html)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.tags[tag] += 1
        self._in_json = ("type", "application/json") in attrs
        addresses = [value or "" for name, value in attrs if name in ("src", "href")]
        self.links += [it for it in addresses if not it.startswith(("data:", "#"))]

    def handle_endtag(self, tag: str) -> None:
        self._in_json = False

    def handle_data(self, data: str) -> None:
        if self._in_json:
            self.data = json.loads(data)
        else:
            self.text += data


def markdown_page(markdown: str) -> Page:
    return Page(MarkdownIt().enable(["table", "strikethrough"]).render(markdown))
