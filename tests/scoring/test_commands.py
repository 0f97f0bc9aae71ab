"""`score` and `align` on a user's folder: whose files stay, what outputs are called, and what is refused at once."""

import re
from pathlib import Path

import numpy as np
import pytest
import soundfile

from accentlab import InputError, Scorer
from accentlab.audio.decoding import RATE
from accentlab.audio.espeak import synthesise
from accentlab.cli.main import main
from accentlab.encoders.encoder import Encoder

TEXT = "Please meet me."
GRIDS = [["align", "--output"], ["score", "--textgrid"]]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """Holds ann/1.wav and bo/1.wav, in which two seconds of silence come before the text."""
    monkeypatch.chdir(tmp_path)
    for name in ("ann", "bo"):
        Path(name).mkdir()
        soundfile.write(f"{name}/1.wav", np.pad(synthesise(TEXT, speed=150), (2 * RATE, RATE // 4)), RATE)


@pytest.fixture
def no_work(monkeypatch):
    monkeypatch.setattr(Encoder, "network", lambda _: pytest.fail("The encoder ran"))


@pytest.mark.parametrize("command", GRIDS)
def test_a_user_s_textgrid_stops_the_command_before_its_work(command, no_work):
    Path("1.TextGrid").write_text("mine")
    with pytest.raises(SystemExit, match=r"Won't replace 1\.TextGrid"):
        main([*command, ".", "ann/1.wav", "--text", TEXT])
    assert Path("1.TextGrid").read_text() == "mine"


@pytest.mark.parametrize("page", ["ann/1.wav", "link.html"])
def test_a_page_never_takes_a_recording_s_place(page, no_work):
    Path("link.html").symlink_to("ann/1.wav")
    with pytest.raises(SystemExit, match="Won't replace"):
        main(["score", "--text", TEXT, "--html", page, "bo/1.wav"])
    assert soundfile.info("ann/1.wav").duration > 2


@pytest.mark.parametrize("command", GRIDS)
def test_textgrids_are_named_by_folder_and_segment_and_keep_the_recording_s_clock(command):
    Path("list.csv").write_text(f"path,start,text\nann/1.wav,,{TEXT}\nbo/1.wav,1.5,{TEXT}\n")
    main([*command, ".", "list.csv"])
    whole, segment = (Path(f"{name}.TextGrid").read_text() for name in ("ann_1", "bo_1_1.5"))
    starts = [float(re.search(r'xmin = (\S+)\s+xmax = \S+\s+text = "meet"', grid)[1]) for grid in (whole, segment)]
    assert 2 < starts[0] == pytest.approx(starts[1], abs=0.03) and "\nxmin = 1.5\n" in segment


def test_a_recording_s_segments_can_be_told_apart(capsys, no_work):
    Path("list.csv").write_text("path,start,end\nann/1.wav,0,0.5\nann/1.wav,1,1.5\n")
    main(["score", "list.csv", "--html", "page.html"])
    assert capsys.readouterr().out.splitlines()[1] == "ann/1.wav (1.0 to 1.5 s): no speech"
    assert "1.wav (0.0 to 0.5 s)" in Path("page.html").read_text()


@pytest.mark.parametrize(("words", "message"), [(100, "too long for the audio"), (2001, "limit of 2,000 words")])
def test_align_refuses_too_long_a_text_before_its_work(words, message, no_work):
    with pytest.raises(SystemExit, match=message):
        main(["align", "ann/1.wav", "--text", "please " * words, "--output", "."])


def test_the_library_refuses_a_truncated_wav_as_the_commands_do(no_work):
    (cut := Path("cut.wav")).write_bytes(Path("ann/1.wav").read_bytes()[:-20_000])
    scorer = Scorer.load()
    for audio in (cut, cut.read_bytes(), ["ann/1.wav", cut]):
        with pytest.raises(InputError, match="truncated"):
            scorer.score(audio, TEXT)
    for command in GRIDS:
        with pytest.raises(SystemExit, match="truncated"):
            main([*command, ".", "cut.wav", "--text", TEXT])
