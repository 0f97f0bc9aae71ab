from pathlib import Path

import pytest

from accentlab import shipped
from accentlab.audio.clip import Clip
from accentlab.cli.main import main
from accentlab.cli.outputs import output_files
from accentlab.errors import InputError
from accentlab.phones.head import Head, load_head
from accentlab.phones.language_models import LanguageSet
from accentlab.storage.outputs import check_model_output, check_outputs, save_model, write_text


def test_only_an_unedited_file_of_ours_is_replaced(tmp_path):
    write_text(path := tmp_path / "new" / "a.txt", "one\n")
    write_text(path, "two é\n")
    assert path.read_text("utf-8").rstrip() == "two é"
    sealed = path.read_bytes()
    for edited in (sealed.replace(b"two", b"six"), sealed + b"note\n", sealed.rstrip(), b" \n", b"RIFF" + bytes(99)):
        path.write_bytes(edited)
        with pytest.raises(InputError, match="Won't replace"):
            write_text(path, "three")
        assert path.read_bytes() == edited


def test_a_trained_file_is_replaced_only_by_one_of_its_kind(tmp_path):
    (tokeniser := tmp_path / "own").write_bytes(shipped.locate("shipped:es.tokeniser").read_bytes())
    check_outputs([tokeniser], Head)
    with pytest.raises(InputError, match="Won't replace"):
        check_outputs([tokeniser], LanguageSet)
    with pytest.raises(InputError, match="Won't replace"):
        check_outputs([Path(__file__)], Head)


@pytest.mark.parametrize(
    ("command", "name"),
    [(["train-tokeniser", "--language", "de"], "es.tokeniser"), (["train-languages"], "european.languages")],
)
def test_a_trained_file_is_replaced_only_on_request(tmp_path, command, name):
    (output := tmp_path / name).write_bytes(shipped.locate(f"shipped:{name}").read_bytes())
    arguments = [*command, str(tmp_path / "missing.csv"), "--output", str(output)]
    with pytest.raises(SystemExit, match=r"already holds a trained model.*--overwrite"):
        main(arguments)
    with pytest.raises(SystemExit, match=r"missing\.csv"):
        main([*arguments, "--overwrite"])


def test_a_file_that_appears_during_training_is_kept_and_so_is_the_model(tmp_path):
    output, head = tmp_path / "de.tokeniser", load_head("shipped:es.tokeniser")
    check_model_output(output, Head, overwrite=True)
    output.write_text("mine")
    assert save_model(head, output, overwrite=True) == tmp_path / "de-2.tokeniser"
    assert output.read_text() == "mine"
    assert load_head(str(tmp_path / "de-2.tokeniser")).inventory == head.inventory


def test_places_that_can_t_be_written_are_refused(tmp_path):
    (tmp_path / "file").write_text("mine")
    for path in (tmp_path, tmp_path / "file" / "a.html"):
        with pytest.raises(InputError, match="folder"):
            check_outputs([path])


@pytest.mark.parametrize(
    "command",
    [["score", "--html"], ["train-tokeniser", "--language", "de", "--output"], ["train-languages", "--output"]],
)
def test_commands_refuse_a_user_s_file_before_they_read_any_audio(tmp_path, command, capsys):
    (mine := tmp_path / "first.wav").write_bytes(b"RIFF mine")
    with pytest.raises(SystemExit) as stop:
        main([*command, str(mine), str(tmp_path / "missing.wav")])
    assert "Won't replace" in str(stop.value) + capsys.readouterr().err
    assert mine.read_bytes() == b"RIFF mine"


def test_files_are_named_so_that_their_recordings_can_be_told_apart(tmp_path):
    paths = ["r/ann/1.wav", "r/bo/1.wav", "r/bo/2.wav", "r/3.wav", "r/3.mp3", "r/bo/2.wav"]
    clips = [Clip(path, path) for path in paths] + [Clip("part", "r/bo/2.wav", start=1.5)]
    names = [file.name.removesuffix(".TextGrid") for file in output_files(clips, tmp_path, ".TextGrid")]
    assert names == ["ann_1", "bo_1", "2", "3.wav", "3.mp3", "2-2", "2_1.5"]
