import base64
from dataclasses import replace

import numpy as np
import pytest

from accentlab.report.charts import curve_chart
from accentlab.report.outputs import write_results

MARKUP = "<script>alert(1)</script>"

INSPECT = """
    const all = selector => [...document.querySelectorAll(selector)];
    all("details").forEach(details => details.open = true);
    await until(() => all("audio").every(audio => audio.readyState >= 1));
    const audio = all("audio")[0];
    await audio.play();
    await until(() => audio.currentTime > 0);
    await all("audio")[1].play();
    const save = all("[data-svg]")[0];
    save.addEventListener("click", event => event.preventDefault());
    save.click();
    const saved = new DOMParser().parseFromString(decodeURIComponent(save.href.split(",")[1]), "image/svg+xml");
    const outside = text => {
        const [inner, outer] = [text, text.ownerSVGElement].map(element => element.getBoundingClientRect());
        return inner.left < outer.left - 2 || inner.right > outer.right + 2 || inner.bottom > outer.bottom + 2;
    };
    return {
        text: document.body.innerText,
        headings: all("h2").map(heading => heading.id),
        links: all("nav a").map(link => link.hash.slice(1)),
        scripts: all("main script, header script").length,
        seconds: all("audio").map(audio => Math.round(audio.duration)),
        downloads: all(".table a").map(link => [link.download, link.href]),
        playing: all("audio").filter(audio => !audio.paused).length,
        saved: saved.querySelectorAll("circle").length,
        requests: performance.getEntriesByType("resource").length,
        overflow: document.documentElement.scrollWidth > innerWidth,
        cropped: all("svg text").filter(outside).map(text => text.textContent),
    };
"""


@pytest.mark.parametrize("classes", [[MARKUP, "=1+1", "português"], None], ids=["classes", "numbers"])
def test_the_page_works_offline_in_a_browser(invent, browse, tmp_path, classes):
    results = invent(classes=classes, notes=[MARKUP], config={"x": MARKUP}, optimistic=True, synthetic=True)
    results.columns["../" + MARKUP] = results.columns["sex"]
    write_results(results, tmp_path, embed_clips=classes is None)
    page = browse((tmp_path / "report.html").read_text("utf-8"), INSPECT)
    assert page["headings"] == page["links"]
    assert len(page["headings"]) == 11
    assert all(
        text in page["text"]
        for text in (
            MARKUP,
            "broken.wav",
            "gop.en.TH",
            "/θ/ as in “thin” is replaced or left out more often",
            "Of the 20, 9 are heard as [s] and 6 are left out.",
            "thick [s], things (left out)",
            "/ɝ/ as in “bird” or “butter” is longer",
            "C: 0.1 (2 fits), 1",
            "0.1.0",
        )
    )
    assert page["scripts"] == page["requests"] == 0
    assert page["seconds"] == [2] + [10] * 10
    assert page["saved"] == 2 * len(results.systems)
    assert page["playing"] == 1
    assert not page["overflow"]
    assert page["cropped"] == []
    downloads = {name: base64.b64decode(address.split(",")[1]) for name, address in page["downloads"]}
    files = {path.name: path.read_bytes() for path in (tmp_path / "tables").iterdir()}
    assert downloads.keys() == files.keys()
    assert all(downloads[name] == files[name] for name in files if not name.startswith("curves"))
    assert b"\n=1+1" not in files["target.csv"]


MEASURE = """
    const all = selector => [...document.querySelectorAll(selector)];
    all("details").forEach(details => details.open = true);
    await until(() => innerWidth > 0);
    const lightness = colour => colour.match(/\\d+/g).slice(0, 3).reduce((sum, value) => sum + +value, 0) / 765;
    const size = text => parseFloat(getComputedStyle(text).fontSize) * text.getScreenCTM().a;
    const labels = all("svg text").filter(text => !/^\\d+$/.test(text.textContent) && !text.hasAttribute("transform"));
    return {
        width: innerWidth,
        overflow: document.documentElement.scrollWidth > innerWidth,
        hidden: all("audio, #table-leaderboard td, #table-comparison td, #table-skipped td, .tiles dd")
            .filter(element => element.getBoundingClientRect().right > innerWidth).map(element => element.outerHTML),
        smallest: Math.min(...labels.map(size)),
        paper: lightness(getComputedStyle(document.body).backgroundColor),
        ink: labels.map(text => lightness(getComputedStyle(text).fill)),
        text: document.body.innerText,
    };
"""


@pytest.mark.parametrize(
    ("classes", "dark"), [(None, False), ([f"dialect number {n}" for n in range(50)], True)], ids=["numbers", "50 dark"]
)
def test_the_page_can_be_read_on_a_phone(invent, browse, tmp_path, classes, dark):
    skipped = [("/a/long_path" * 12 + ".wav", "not audio")] * 300
    write_results(invent(classes=classes, clips=600, speakers=300, skipped=skipped), tmp_path)
    page = browse((tmp_path / "report.html").read_text("utf-8"), MEASURE, width=390, dark=dark)
    assert (page["width"], page["overflow"], page["hidden"]) == (390, False, [])
    assert page["smallest"] >= 10
    assert (page["paper"] < 0.5) == dark
    assert min(abs(ink - page["paper"]) for ink in page["ink"]) > 0.6
    assert "300 more skipped" in page["text"]


CHECK_PLAYERS = """
    await until(() => innerWidth > 0);
    const isUsable = audio => {
        const box = audio.getBoundingClientRect(), parent = audio.closest(".scroll, li").getBoundingClientRect();
        return box.width >= 200 && box.right <= Math.min(parent.right, innerWidth);
    };
    return [...document.querySelectorAll("audio")].map(audio => [audio.getAttribute("aria-label"), isUsable(audio)]);
"""


@pytest.mark.parametrize("width", [320, 667, 901])
def test_players_are_named_and_wide_enough_for_their_controls(invent, browse, tmp_path, width):
    results = invent(systems=1, classes=["standard_southern_british", "general_american_english"])
    results.clips = [replace(clip, id=f"recordings/session_{clip.id}/paragraph.wav") for clip in results.clips]
    results.speakers = [f"participant_number_{speaker}" for speaker in results.speakers]
    write_results(results, tmp_path)
    names, usable = zip(*browse((tmp_path / "report.html").read_text("utf-8"), CHECK_PLAYERS, width=width), strict=True)
    assert all(usable)
    assert all(names) and len(set(names)) == len(names) > 5


def test_the_charts_can_be_read_where_the_browser_darkens_the_page_by_force(invent, browse, tmp_path):
    write_results(invent(systems=1), tmp_path)
    assert min(browse((tmp_path / "report.html").read_text("utf-8"), MEASURE, forced=True)["ink"]) > 0.8


@pytest.mark.parametrize(
    ("x", "values", "points"),
    [([1], [0.5], 1), (["linear", "rbf"], [0.5, 0.5], 2), ([0, 0.5, 1], [0.1, np.nan, 0.3], 2), ([], [], 0)],
)
def test_odd_curves_are_drawn(x, values, points):
    chart = curve_chart("Title", {"x_label": "setting", "x": x, "series": {"uar": values}}, [])
    assert chart.count("<circle") == points
    assert "nan" not in chart
