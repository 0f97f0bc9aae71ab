import pytest

from accentlab.storage import code_inputs
from accentlab.storage.own_code import Code


@pytest.fixture
def hash_inputs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def hash_source(source, content="", **settings):
        (tmp_path / "mine.py").write_text(source)
        (tmp_path / "weights").mkdir(exist_ok=True)
        (tmp_path / "weights/a.txt").write_text(content)
        return code_inputs.hash_code_inputs(Code.of("mine.py"), settings)

    return hash_source


@pytest.mark.parametrize(
    ("source", "settings"),
    [
        ("data = open('weights/a.txt').read()", {}),
        ("FILE = 'weights/a.txt'\nsave('out.npy', load(FILE))", {}),
        ("", {"file": "weights/a.txt"}),
        ("open(os.path.join(tmp, 'out.wav'), 'wb')", {"path": "weights/a.txt"}),
        ("pandas.to_numeric(read(table))\nsys.stderr.write(table)", {"table": "weights/a.txt"}),
        ("", {"options": {"directories": ["weights"]}}),
    ],
)
def test_a_file_that_is_read_changes_the_hash(hash_inputs, source, settings):
    assert hash_inputs(source, "1", **settings) == hash_inputs(source, "1", **settings)
    assert hash_inputs(source, "1", **settings) != hash_inputs(source, "2", **settings)


@pytest.mark.parametrize(
    ("source", "settings"),
    [
        ("open('weights/a.txt', 'a')", {}),
        ("LOG = Path('weights/a.txt')\nLOG.open(mode='a')", {}),
        ("Path('weights/a.txt').write_text('')", {}),
        ("def f(log):\n    np.savetxt(log, [])", {"log": "weights/a.txt"}),
        ("name = 'weights' + '/' + '.'", {"separator": ".", "root": "/", "long": "x" * 5000, "null": "\0"}),
    ],
)
def test_a_file_that_is_written_or_not_named_leaves_the_hash(hash_inputs, source, settings):
    assert hash_inputs(source, "1", **settings) == hash_inputs(source, "2", **settings)


@pytest.mark.parametrize("source", ["import pandas", "from sklearn.svm import SVC", "import yaml"])
def test_the_version_of_an_imported_library_changes_the_hash(hash_inputs, source, monkeypatch):
    before, get_version = hash_inputs(source), code_inputs.library_version
    monkeypatch.setattr(code_inputs, "library_version", lambda name: get_version(name) and "99")
    monkeypatch.setattr(code_inputs, "_find_library_versions", code_inputs._find_library_versions.__wrapped__)
    assert hash_inputs(source) != before
