"""Two ways to sit at the desk: through its endpoints, and in Chromium."""

import html
import re
from uuid import uuid4

from django.test import Client
from django.urls import reverse
from django.utils.html import strip_tags

from tests.browser import sign_in


class Caller:
    def __init__(self, project, user):
        self.project, self.client, self.tab = project, Client(), str(uuid4())
        self.client.force_login(user)
        self.reply = {}

    def url(self, name, *arguments):
        return reverse(f"review:{name}", args=[self.project.pk, *arguments])

    def post(self, name, view=None, status=200, **body):
        body = {"view": {"tab": self.tab, **(view or {})}, "token": str(uuid4()), **body}
        response = self.client.post(self.url(name), body, content_type="application/json")
        assert response.status_code == status, response.content
        if "state" in response.json():
            self.reply = response.json()
        return response.json()

    def show(self, **view):
        self.post("show", view)
        return self

    @property
    def state(self):
        return self.reply["state"]

    @property
    def quote(self):
        return self.state["focus"]["quote"] if self.state else None

    @property
    def words(self):
        return " ".join(html.unescape(strip_tags(self.reply["html"])).split())

    @property
    def about(self):
        focus = self.state["focus"]
        return {
            "document": self.state["document"],
            **{key: focus[key] for key in ("segments", "record", "seen")},
        }

    def decide(self, *codes, **options):
        mentions = [{"segments": self.state["focus"]["segments"], "codes": codes}]
        return self.post(
            "decide", **{"about": self.about, "mentions": mentions, "shown": self.state["shown"]} | options
        )

    def complete(self, **options):
        page = {key: self.state[key] for key in ("document", "stretch", "fingerprint")}
        return self.post(
            "complete", {"document": page["document"], "page": self.state["page"]}, **page | options
        )


_BOX = """([words, nth]) => {
    const runs = [...document.querySelectorAll("#text [data-start]")].map((each) => each.firstChild);
    const start = runs.map((node) => node.data).join("").split(words, nth + 1).join(words).length;
    const box = (offset) => {
        const range = new Range();
        const node = runs.find((each) => (offset -= each.length) < 0);
        range.setStart(node, offset + node.length);
        range.setEnd(node, offset + node.length + 1);
        return range.getBoundingClientRect();
    };
    const [first, last] = [box(start), box(start + words.length - 1)];
    return [first.left + 1, first.top + first.height / 2, last.right - 1, last.top + last.height / 2];
}"""
_DOUBLE_PRESS_MS = 260
_DOUBLE_CLOSE_MS = 510


class Desk:
    def __init__(self, page, root):
        self.page, self.root, self.errors = page, root, []
        self._last_key = None
        page.set_default_timeout(15_000)
        page.on("pageerror", lambda error: self.errors.append(error))

    def sign_in(self, user):
        sign_in(self.page, user, re.match(r"\w+://[^/]+", self.root)[0])

    def visit(self, path=""):
        self.page.goto(self.root + path)
        return self.settle()

    def leave(self):
        """Lets requests in flight end, so that none meets the database being emptied."""
        if not self.page.is_closed():
            self.page.goto("about:blank")
            self.page.wait_for_timeout(50)

    def settle(self):
        # A dialog reports that it has closed, and so starts its request, only with the next frame.
        self.page.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")
        self.page.wait_for_selector("body:not(:has([aria-busy=true]))")
        return self

    def press(self, *keys):
        """As a person would: each key once the last has had its effect, and no double presses."""
        for key in keys:
            if key == self._last_key and not key.startswith(("Arrow", "Shift")):
                self.page.wait_for_timeout(
                    _DOUBLE_CLOSE_MS if key in ("Enter", "Escape") else _DOUBLE_PRESS_MS
                )
            self._last_key = key
            self.page.keyboard.press(key)
            self.settle()
        return self

    def type(self, words):
        self._last_key = None
        self.page.keyboard.type(words)
        return self.settle()

    def choose(self, name):
        """By search, so that a test does not depend on the order of a menu."""
        return self.press("/").type(name).press("Enter")

    def select(self, words, nth=0):
        """Drags the mouse over words of the text."""
        x, y, to_x, to_y = self.page.evaluate(_BOX, [words, nth])
        mouse = self.page.mouse
        mouse.move(x, y)
        mouse.down()
        mouse.move(to_x, to_y, steps=3)
        mouse.up()
        return self.settle()

    def text(self, selector):
        return self.page.inner_text(selector)

    @property
    def highlighted(self):
        return self.page.locator("#text mark").all_text_contents()
