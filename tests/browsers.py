"""Chromium and Firefox behind the same few actions, each of them real input."""

import json
import os
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager

import pytest

PATIENCE = 60  # seconds


def until(found):
    """What a function gives, once that is something."""
    end = time.monotonic() + PATIENCE
    while not (answer := found()):
        assert time.monotonic() < end, "The browser took too long."
        time.sleep(0.03)
    return answer


def program(variable, *names):
    found = os.environ.get(variable) or next(filter(None, map(shutil.which, names)), "")
    return found or pytest.skip(f"no browser: install {names[0]}, or set {variable} to it")


class Browser:
    """What is the same in both. ``run`` evaluates a function, with arguments, in the page."""

    def each(self, selector, read="e.innerText"):
        return self.run(f"s => [...document.querySelectorAll(s)].map(e => {read})", selector)

    def text(self, selector):
        return " ".join(self.each(selector)[0].split())

    def spot(self, selector, across=0.5, down=0.5):
        """A place in an element, which is scrolled into view."""
        return self.run(
            """(selector, across, down) => {
                const element = document.querySelector(selector);
                element.scrollIntoView({block: "nearest", inline: "nearest"});
                const box = element.getBoundingClientRect();
                return [box.x + across * box.width, box.y + down * box.height].map(Math.round);
            }""",
            *(selector, across, down),
        )

    def click(self, selector):
        self.drag(self.spot(selector))

    def focus(self, selector):
        self.run("s => document.querySelector(s).focus()", selector)

    def fill(self, selector, text):
        self.run("s => { const e = document.querySelector(s); e.focus(); e.select() }", selector)
        self.type(text) if text else self.press("Backspace")

    def choose(self, selector, label):
        self.run(
            """(selector, label) => {
                const menu = document.querySelector(selector);
                menu.value = [...menu.options].find(each => each.text.startsWith(label)).value;
                menu.dispatchEvent(new Event("change"));
            }""",
            *(selector, label),
        )


class Chromium(Browser):
    """Through Playwright. A script error, console message, dialog or request is a fault."""

    def __init__(self, page):
        self.page, self.faults = page, []
        for event in ("pageerror", "console", "dialog"):
            page.on(event, lambda fault: self.faults.append(fault))
        own = "file:", "data:", "blob:"
        page.on("request", lambda each: each.url.startswith(own) or self.faults.append(each.url))

    @classmethod
    @contextmanager
    def started(cls, folder):
        path = program("ALLSORTS_BROWSER", "chromium", "chromium-browser", "google-chrome")
        from playwright.sync_api import sync_playwright

        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=path, args=["--disable-gpu"])
            yield cls(browser.new_page(has_touch=True))

    def go(self, address, width=1280):
        self.page.set_viewport_size({"width": width, "height": 900})
        self.page.goto(address)

    def back(self):
        self.page.go_back()

    def run(self, function, *arguments):
        return self.page.evaluate(f"given => ({function})(...given)", list(arguments))

    def hover(self, spot):
        self.page.mouse.move(*spot)

    def drag(self, start, *through):
        self.hover(start)
        self.page.mouse.down()
        for spot in through:
            self.hover(spot)
        self.page.mouse.up()

    def touch(self, *steps):
        """Each step has a spot for each finger."""
        session = self.page.context.new_cdp_session(self.page)
        kinds = ["touchStart", *["touchMove"] * (len(steps) - 1), "touchEnd"]
        for kind, spots in zip(kinds, [*steps, []], strict=True):
            fingers = [{"x": x, "y": y, "id": at} for at, (x, y) in enumerate(spots)]
            session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})

    def press(self, *together):
        self.page.keyboard.press("+".join(together))

    def type(self, text):
        self.page.keyboard.insert_text(text)

    def saved(self, action):
        with self.page.expect_download() as started:
            action()
        return started.value.path().read_bytes()


class Firefox(Browser):
    """Through Marionette, Firefox's own WebDriver: Playwright needs a build that is patched."""

    faults = ()
    KEYS = {"Backspace": "\ue003", "Enter": "\ue006", "Shift": "\ue008", "Escape": "\ue00c"}  # noqa: RUF012
    KEYS |= {"Home": "\ue011", "ArrowRight": "\ue014"}

    def __init__(self, stream, downloads):
        self.stream, self.downloads = stream, downloads
        self._received()  # its greeting
        self._send("NewSession")

    @classmethod
    @contextmanager
    def started(cls, folder):
        path, downloads = program("ALLSORTS_FIREFOX", "firefox-esr", "firefox"), folder / "saved"
        settings = {
            "marionette.port": 0,
            "browser.download.folderList": 2,
            "browser.download.dir": str(downloads),
            "browser.download.alwaysOpenPanel": False,
            "browser.download.viewableInternally.enabledTypes": "",
            "dom.ipc.processPrelaunch.enabled": False,
        }
        lines = (f"user_pref({json.dumps(k)}, {json.dumps(v)});" for k, v in settings.items())
        (folder / "user.js").write_text("\n".join(lines))
        downloads.mkdir()
        command = [path, "--headless", "--marionette", "--no-remote", "--profile", folder]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.STDOUT) as own:
            try:
                port = folder / "MarionetteActivePort"
                address = "127.0.0.1", int(until(lambda: port.exists() and port.read_text()))
                with socket.create_connection(address, PATIENCE) as link, link.makefile("rwb") as s:
                    yield cls(s, downloads)
            finally:
                own.terminate()

    def _received(self):
        length = b"".join(iter(lambda: self.stream.read(1) or b":", b":"))
        return json.loads(self.stream.read(int(length)))

    def _send(self, command, **given):
        message = json.dumps([0, 0, f"WebDriver:{command}", given]).encode()
        self.stream.write(b"%d:%s" % (len(message), message))
        self.stream.flush()
        _, _, error, answer = self._received()
        assert not error, error
        return answer

    def _act(self, kind, *paths):
        device = {"type": "key"} if kind == "key" else {"type": "pointer"}
        device |= {"parameters": {"pointerType": kind}}
        sources = [device | {"id": f"{kind}{n}", "actions": path} for n, path in enumerate(paths)]
        self._send("PerformActions", actions=sources)

    def _stroke(self, spots):
        first, *rest = ({"type": "pointerMove", "x": x, "y": y} for x, y in spots)
        down, up = ({"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp"))
        return [first, down, *rest, up]

    def go(self, address, width=1280):
        self._send("SetWindowRect", width=width, height=1000)
        self._send("Navigate", url=address)

    def back(self):
        self._send("Back")

    def run(self, function, *arguments):
        script = f"return ({function})(...arguments)"
        return self._send("ExecuteScript", script=script, args=arguments)["value"]

    def hover(self, spot):
        self._act("mouse", self._stroke([spot])[:1])

    def drag(self, *spots):
        self._act("mouse", self._stroke(spots))

    def touch(self, *steps):
        self._act("touch", *map(self._stroke, zip(*steps, strict=True)))

    def press(self, *together):
        keys = [self.KEYS.get(key, key) for key in together]
        self._act("key", [{"type": t, "value": k} for t in ("keyDown", "keyUp") for k in keys])

    def type(self, text):
        (focused,) = self._send("GetActiveElement")["value"].values()
        self._send("ElementSendKeys", id=focused, text=text)

    def saved(self, action):
        def finished():
            files = list(self.downloads.iterdir())
            is_whole = len(files) == 1 and files[0].suffix != ".part" and files[0].stat().st_size
            return is_whole and files[0]

        action()
        contents = (path := until(finished)).read_bytes()
        path.unlink()
        return contents
