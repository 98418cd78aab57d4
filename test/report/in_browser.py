#!/usr/bin/env python3
"""Opens an HTML report in Chromium, and uses it by keyboard, in dark mode and in print.

usage: in_browser.py PROGRAM [NODES [PICTURE]]
"""
import base64
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

HOSTILE = '<img src=x onerror="window.ran=1"></script>{{name}}'
CODES = {"Tab": 9, "Enter": 13, "End": 35, "ArrowRight": 39}


class Browser:
    """Speaks Chromium's DevTools protocol over a pair of pipes."""

    def __init__(self, folder):
        commands, self.to_browser = os.pipe()
        self.from_browser, replies = os.pipe()
        self.process = subprocess.Popen(
            ["bash", "-c", f'exec "$@" 3</dev/fd/{commands} 4>/dev/fd/{replies}', "bash", "bwrap", "--unshare-net", "--dev-bind", "/", "/",
             "chromium", "--headless", "--no-sandbox", "--disable-gpu", "--remote-debugging-pipe", f"--user-data-dir={folder}/profile"],
            pass_fds=(commands, replies), stderr=subprocess.DEVNULL)
        os.close(commands)
        os.close(replies)
        self.unread, self.events, self.session, self.calls = b"", [], {}, 0
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)

    def receive(self):
        while b"\0" not in self.unread:
            more = os.read(self.from_browser, 1 << 20)
            assert more, "Chromium has ended"
            self.unread += more
        message, self.unread = self.unread.split(b"\0", 1)
        self.events.append(json.loads(message))
        return self.events[-1]

    def call(self, method, **params):
        self.calls += 1
        os.write(self.to_browser, json.dumps({"id": self.calls, "method": method, "params": params, **self.session}).encode() + b"\0")
        while (reply := self.receive()).get("id") != self.calls:
            pass
        assert "result" in reply, reply
        return reply["result"]

    def seen(self, method):
        return [each["params"] for each in self.events if each.get("method") == method]

    def open(self, path):
        for domain in ("Page", "Network", "Runtime"):
            self.call(f"{domain}.enable")
        self.call("Emulation.setDeviceMetricsOverride", width=1200, height=1060, deviceScaleFactor=1, mobile=False)
        self.call("Page.navigate", url=path.as_uri())
        while not self.seen("Page.loadEventFired"):
            self.receive()

    def value(self, expression):
        return self.call("Runtime.evaluate", expression=expression, returnByValue=True)["result"].get("value")

    def press(self, key):
        for kind in ("keyDown", "keyUp"):
            self.call("Input.dispatchKeyEvent", type=kind, key=key, windowsVirtualKeyCode=CODES[key], text="\r" * (key == "Enter"))

    def tab_to(self, selector):
        for _ in range(200):
            self.press("Tab")
            if self.value(f"document.activeElement.matches({selector!r})"):
                return
        raise AssertionError(f"the keyboard does not reach {selector}")

    def column(self, section, number):
        return self.value(f"[...document.querySelectorAll('.{section} tbody tr')].map(row => row.cells[{number}].textContent)")

    def emulate(self, media, scheme):
        self.call("Emulation.setEmulatedMedia", media=media, features=[{"name": "prefers-color-scheme", "value": scheme}])


# The lowest contrast of any text with its own background, as WCAG measures it.
CONTRAST = """(() => {
  const light = (colour) => colour.match(/[\\d.]+/g).slice(0, 3).map(part => part / 255)
    .map(x => x <= 0.04045 ? x / 12.92 : ((x + 0.055) / 1.055) ** 2.4).reduce((sum, x, i) => sum + x * [0.2126, 0.7152, 0.0722][i], 0.05);
  const behind = (each) => { const own = getComputedStyle(each).backgroundColor; return own.endsWith(", 0)") ? behind(each.parentElement) : own; };
  return Math.min(...[...document.querySelectorAll("i, td, b, code, figcaption, p")].map(each => {
    const pair = [light(getComputedStyle(each).color), light(behind(each))];
    return Math.max(...pair) / Math.min(...pair);
  }));
})()"""


def check_keyboard(browser, nodes):
    browser.tab_to(".heat")
    browser.press("ArrowRight")
    assert browser.value("document.querySelector('figure output').textContent === document.querySelector('.heat i').title")
    browser.press("End")
    assert browser.value(f"document.querySelectorAll('.heat i')[{nodes - 1}].matches('.chosen')")

    browser.tab_to(".nodes input")
    assert len(browser.column("nodes", 0)) == 25
    browser.call("Input.insertText", text="GENERAL east-b")
    names = browser.column("nodes", 0)
    assert names and all(name.startswith("general-east-b") for name in names), names
    browser.value("document.activeElement.select()")
    browser.call("Input.insertText", text=" ")
    browser.tab_to(".nodes .tools button")
    browser.press("Enter")
    assert len(browser.column("nodes", 0)) == min(nodes, 100)

    browser.tab_to(".nodes th:nth-child(5) button")
    for is_reversed in (False, True):
        browser.press("Enter")
        pods = [int(text) for text in browser.column("nodes", 4)]
        assert pods == sorted(pods, reverse=is_reversed) and pods[0] != pods[-1], pods


def check_looks(browser):
    backgrounds = []
    for media, scheme in (("screen", "light"), ("screen", "dark"), ("print", "dark")):
        browser.emulate(media, scheme)
        assert browser.value(CONTRAST) >= 4.5, (media, scheme, browser.value(CONTRAST))
        backgrounds.append(browser.value("getComputedStyle(document.body).backgroundColor"))
    assert backgrounds[0] == backgrounds[2] != backgrounds[1], backgrounds
    assert base64.b64decode(browser.call("Page.printToPDF")["data"]).startswith(b"%PDF")
    # Each shade has its figure or word too.
    assert browser.value("[...document.querySelectorAll('[class^=level], .findings b')].every(each => each.textContent !== '')")


def main(program, nodes="40", picture=None):
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        folder = Path(name)
        subprocess.run([Path(__file__).parent.parent / "bench/lived-in-cluster", nodes, folder], check=True)
        odd = {"apiVersion": "v1", "kind": "Node", "metadata": {"name": "odd", "labels": {"pool": HOSTILE}}, "status": {"allocatable": {"cpu": "1"}}}
        (folder / "odd.json").write_text(json.dumps(odd))
        command = [program, "report", "-o", "html", "--snapshot=cluster.json", "--node-groups=node-groups.json", "--time-limit=1s"]
        page = folder / "report.html"
        page.write_bytes(subprocess.run(command + ["--snapshot=odd.json"] * (picture is None), cwd=folder, check=True, stdout=subprocess.PIPE).stdout)

        browser = Browser(folder)
        try:
            browser.open(page)
            print("loaded in", browser.value("Math.round(performance.getEntriesByType('navigation')[0].loadEventEnd)"), "ms")
            if picture:
                Path(picture).write_bytes(base64.b64decode(browser.call("Page.captureScreenshot")["data"]))
                return
            assert HOSTILE in browser.value("document.body.textContent")
            assert browser.value("window.ran === undefined && document.images.length === 0")
            check_keyboard(browser, int(nodes) + 1)
            check_looks(browser)
            assert not browser.seen("Runtime.exceptionThrown"), browser.seen("Runtime.exceptionThrown")
            assert [each["request"]["url"] for each in browser.seen("Network.requestWillBeSent")] == [page.as_uri()]
        finally:
            os.close(browser.to_browser)
            browser.process.wait()


if __name__ == "__main__":
    main(os.path.abspath(sys.argv[1]), *sys.argv[2:])
