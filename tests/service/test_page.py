"""The practice page in Chromium, whose fake microphone plays a synthetic sentence."""

import io
import re
import shutil

import numpy as np
import pytest
import soundfile
from playwright.sync_api import expect, sync_playwright

from accentlab.audio.decoding import RATE

expect.set_options(timeout=120_000)
#: What the microphone says has "meet" for "sheet", and stops after "bookcase".
TEXT = "Please sheet me near the old bookcase tomorrow."


@pytest.fixture(scope="module")
def browser(speech, tmp_path_factory):
    if not (chromium := shutil.which("chromium")):
        pytest.skip("Chromium is not installed")
    # The file starts to play when the microphone opens, a moment before the recorder does.
    soundfile.write(sound := tmp_path_factory.mktemp("microphone") / "a.wav", np.pad(speech.samples, (RATE, 0)), RATE)
    flags = ["--use-fake-device-for-media-stream", f"--use-file-for-fake-audio-capture={sound}%noloop", "--disable-gpu"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=flags)


@pytest.fixture
def visit(browser):
    """Opens a service's page, which must then show no error and ask for nothing from elsewhere."""
    pages, faults = [], []

    def open_page(client, link="", *, script="", **options):
        pages.append(page := browser.new_page(**options))
        page.set_default_timeout(120_000)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        page.on("request", lambda sent: sent.url.startswith((str(client.base_url), "data:")) or faults.append(sent.url))
        page.add_init_script(script)
        page.goto(f"{client.base_url}{link}")
        return page

    yield open_page
    for page in pages:
        page.close()
    assert faults == []


def send(page, content):
    page.set_input_files("#file", {"name": "a.wav", "mimeType": "audio/wav", "buffer": content})


def test_a_reading_from_the_microphone_is_marked_by_keyboard_on_a_dark_phone(visit, service):
    page = visit(service, permissions=["microphone"], viewport={"width": 390, "height": 780}, color_scheme="dark")
    page.fill("#text", TEXT)
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator("#level")).to_have_text(re.compile(r"0:(0[5-9]|[1-9]\d)"))
    page.keyboard.press("Enter")
    expect(page.locator("#try")).to_be_focused()

    words = page.locator(".word")
    assert words.locator(".spelling").all_text_contents() == TEXT.rstrip(".").split()
    assert words.nth(1).locator("mark").first.text_content().startswith("sh")
    assert page.locator(".omitted").all_inner_texts() == ["tomorrow\nleft out"]
    assert words.nth(6).locator(".beat").all_text_contents() == ["o"]
    for key in ("Tab", "Tab", "Tab", "Tab", "Home", "ArrowRight", "Enter"):
        page.keyboard.press(key)
    expect(page.locator(".note:visible")).to_contain_text("say /ʃ/ as in she")
    played = "audio => audio.paused && audio.played.length && audio.played.start(0)"
    start = page.wait_for_function(played, arg=page.query_selector("audio")).json_value()
    assert start == pytest.approx(float(words.nth(1).get_attribute("data-start")), abs=0.02)
    page.keyboard.press("Escape")
    expect(page.locator(".note:visible")).to_have_count(0)
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    assert page.evaluate("getComputedStyle(document.documentElement).colorScheme") == "dark"


def test_a_second_try_from_a_dropped_file_is_compared_with_the_first(visit, service, speech):
    page = visit(service, f"#text={speech.text}")
    soundfile.write(half := io.BytesIO(), speech.samples[: len(speech.samples) // 2], RATE, format="WAV")
    send(page, half.getvalue())
    expect(page.locator("#try")).to_have_text("Try 1")
    carrying = """bytes => {
        const carried = new DataTransfer();
        carried.items.add(new File([new Uint8Array(bytes)], "a.wav"));
        return carried;
    }"""
    page.dispatch_event("h1", "drop", {"dataTransfer": page.evaluate_handle(carrying, list(speech.content))})
    expect(page.locator("#change")).to_have_text(re.compile(r"▲ Up \d\.\d\. \d\.\d → \d+\.\d\."))
    page.click("#next")
    expect(page.locator("#text")).to_have_value("We call it a bear.")
    expect(page.locator("#result")).to_be_hidden()


def test_a_refused_microphone_silence_and_a_lost_connection_get_plain_messages(visit, service, speech):
    page = visit(service, f"#text={speech.text}", permissions=[])
    problem = page.get_by_role("alert")
    page.click("#record")
    expect(problem).to_contain_text("The microphone is blocked")
    soundfile.write(silence := io.BytesIO(), np.zeros(RATE), RATE, format="WAV")
    send(page, silence.getvalue())
    expect(problem).to_contain_text("No speech was heard")
    send(page, b"<b>no audio</b>")
    expect(problem).to_contain_text("not audio")
    page.context.set_offline(True)
    send(page, speech.content)
    expect(problem).to_contain_text("The connection to the server was lost")
    page.context.set_offline(False)
    page.click("#resend")
    expect(page.locator("#try")).to_have_text("Try 1")
    expect(problem).to_be_empty()


def test_the_token_is_asked_for_or_comes_in_a_link(visit, start, stand_in, speech):
    client = start(token="s3+cret")
    page = visit(client)
    send(page, speech.content)
    expect(page.get_by_role("alert")).to_contain_text("token is missing or wrong")
    page.goto(f"{client.base_url}#token=s3+cret&text=Good+morning")
    expect(page).to_have_url(str(client.base_url))
    page.click("#resend")
    expect(page.locator("#token-row")).to_be_hidden()
    expect(page.get_by_role("alert")).to_contain_text("No speech was heard")
    assert stand_in.texts == ["Good morning"]


def test_only_a_voice_on_the_device_reads_the_text_aloud(visit, service):
    script = """
        window.voices = [{name: "remote", lang: "en-US", localService: false, default: true}];
        window.SpeechSynthesisUtterance = class { constructor(text) { this.text = text; } };
        speechSynthesis.getVoices = () => voices;
        speechSynthesis.speak = ({text, voice}) => { window.said = [text, voice.name]; };
    """
    page = visit(service, script=script)
    expect(page.locator("#listen")).to_be_hidden()
    page.evaluate("""voices.push({name: "own", lang: "en-US", localService: true});
        speechSynthesis.dispatchEvent(new Event("voiceschanged"))""")
    page.click("#listen")
    assert page.evaluate("said") == ["We call it a bear.", "own"]
