"""One way to drive Chromium and Firefox, for the tests that must pass in both.

Playwright drives Chromium. It cannot drive a stock Firefox, so that speaks WebDriver BiDi.
"""

import json
import shutil
import subprocess
import time
from base64 import b64decode
from contextlib import closing, contextmanager, suppress

PATIENCE = 90  # seconds
A4 = {"width": 21.0, "height": 29.7}  # centimetres
KEYS = {"Enter": "\ue007", "Escape": "\ue00c", "Space": " ", "Tab": "\ue004"}
KEYS |= {"ArrowLeft": "\ue012", "ArrowRight": "\ue014"}


def program(*names):
    found = next(filter(None, map(shutil.which, names)), None)
    assert found, f"These tests need {names[0]} on the PATH."
    return found


class Tab:
    """An offline tab with empty storage. `problems` lists its scripts' uncaught errors."""

    def open(self, path, size=(1280, 720), query=""):
        """Open a file from disk, and wait for its formulas and slides."""
        self._go(path.as_uri() + query, {"width": size[0], "height": size[1]})
        self.evaluate("window.MathJax?.startup.promise.then(() => null)")
        self.wait("window.Reveal?.isReady() ?? true")

    def wait(self, expression):
        """Give the value of a JavaScript expression, once it has one."""
        end = time.monotonic() + PATIENCE
        while time.monotonic() < end:
            with suppress(self.Error):  # the page may be giving way to the next
                if value := self.evaluate(expression):
                    return value
            time.sleep(0.1)
        raise AssertionError(f"Never true at {self.evaluate('location.href')}: {expression}")

    def click(self, selector):
        """Click with the mouse on the middle of an element, whatever may cover it."""
        point = self.wait(f"""(() => {{
          const element = document.querySelector({json.dumps(selector)});
          const middle = () => {{
            const box = element.getClientRects()[0];
            return [box.x + box.width / 2, box.y + box.height / 2].map(Math.round);
          }};
          if (!element.contains(document.elementFromPoint(...middle())))
            element.scrollIntoView({{ block: "center", behavior: "instant" }});
          return middle();
        }})()""")
        self._click(*point)

    def type(self, text):
        for key in text:
            self.press(key)


class Chromium(Tab):
    name = "chromium"

    def __init__(self, context):
        from playwright.sync_api import Error

        self.Error, self.page, self.problems = Error, context.new_page(), []
        context.set_default_timeout(1000 * PATIENCE)
        context.on("requestfailed", lambda request: self.problems.append(request.url))
        context.on("weberror", lambda error: self.problems.append(str(error.error)))
        self.evaluate, self.press = self.page.evaluate, self.page.keyboard.press
        self.screenshot, self._click = self.page.screenshot, self.page.mouse.click

    def _go(self, address, size):
        self.page.set_viewport_size(size)
        self.page.goto(address)

    def pdf(self):
        margin = dict.fromkeys(("top", "right", "bottom", "left"), "1cm")
        return self.page.pdf(format="A4", margin=margin, prefer_css_page_size=True)

    def download(self, selector):
        """Click a link, and give the name and the bytes of the file that is saved."""
        with self.page.expect_download() as started:
            self.click(selector)
        return started.value.suggested_filename, started.value.path().read_bytes()


class Firefox(Tab):
    name, Error = "firefox", RuntimeError

    def __init__(self, session, downloads):
        self.session, self.downloads = session, downloads
        self.user = session.send("browser.createUserContext")["userContext"]
        made = session.send("browsingContext.create", type="tab", userContext=self.user)
        self.context = made["context"]
        self.problems = session.errors = []

    def _send(self, method, **params):
        return self.session.send(method, context=self.context, **params)

    def _go(self, address, size):
        self._send("browsingContext.setViewport", viewport=size)
        self._send("browsingContext.navigate", url=address, wait="complete")

    def evaluate(self, script):
        """As in Playwright, a function is called and a promise is awaited."""
        value = f"Promise.resolve(eval({json.dumps(script)}))"
        done = self.session.send(
            "script.evaluate",
            expression=f"{value}.then((v) => typeof v == 'function' ? v() : v)"
            ".then((v) => JSON.stringify(v) ?? 'null')",
            target={"context": self.context},
            awaitPromise=True,
        )
        if done["type"] == "exception":
            raise RuntimeError(done["exceptionDetails"]["text"])
        return json.loads(done["result"]["value"])

    def _act(self, device, *actions):
        self._send("input.performActions", actions=[dict(type=device, id=device, actions=actions)])

    def _click(self, x, y):
        press = ({"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp"))
        self._act("pointer", {"type": "pointerMove", "x": x, "y": y}, *press)

    def press(self, key):
        self._act("key", *({"type": t, "value": KEYS.get(key, key)} for t in ("keyDown", "keyUp")))

    def screenshot(self):
        return b64decode(self._send("browsingContext.captureScreenshot")["data"])

    def pdf(self, page=A4):
        return b64decode(self._send("browsingContext.print", page=page)["data"])

    def download(self, selector):
        before = set(self.downloads.iterdir())
        self.click(selector)
        for _ in range(10 * PATIENCE):
            new = list(set(self.downloads.iterdir()) - before)
            if len(new) == 1 and new[0].suffix != ".part" and new[0].stat().st_size:
                return new[0].name, new[0].read_bytes()
            time.sleep(0.1)
        raise AssertionError(f"{selector} saved no file")


class Session:
    """A WebDriver BiDi connection."""

    def __init__(self, socket):
        self.socket, self.count, self.errors = socket, 0, []
        self.send("session.new", capabilities={})
        self.send("session.subscribe", events=["log.entryAdded"])

    def send(self, method, **params):
        self.count += 1
        self.socket.send(json.dumps({"id": self.count, "method": method, "params": params}))
        while (said := json.loads(self.socket.recv())).get("id") != self.count:
            entry = said.get("params", {})
            if (entry.get("type"), entry.get("level")) == ("javascript", "error"):
                self.errors.append(entry["text"])
        if said["type"] == "error":
            raise RuntimeError(f"{method}: {said['message']}")
        return said["result"]


@contextmanager
def firefox(profile):
    """Start Firefox with a new profile. Give its session, and the folder that it saves files in."""
    from websocket import create_connection

    (downloads := profile / "downloads").mkdir()
    settings = {"browser.download.folderList": 2, "browser.download.dir": str(downloads)}
    settings["browser.download.alwaysOpenPanel"] = False
    lines = [f'user_pref("{name}", {json.dumps(value)});\n' for name, value in settings.items()]
    (profile / "user.js").write_text("".join(lines), encoding="utf-8")
    command = [program("firefox-esr", "firefox"), "--headless", "--offline", "--no-remote"]
    command += ["--profile", profile, "--remote-debugging-port", "0"]
    log = profile / "log"
    with log.open("wb") as out, subprocess.Popen(command, stdout=out, stderr=out) as process:
        try:
            while "ws://" not in (said := log.read_text(encoding="utf-8")):
                assert process.poll() is None, said
                time.sleep(0.1)
            address = f"ws://{said.split('ws://')[1].split()[0]}/session"
            with closing(create_connection(address, PATIENCE, suppress_origin=True)) as socket:
                yield Session(socket), downloads
        finally:
            process.terminate()
