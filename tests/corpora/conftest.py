import pytest


@pytest.fixture
def lay_out(tmp_path):
    def write(files, *empty):
        for name, text in (dict.fromkeys(empty, "") | files).items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text)
        return tmp_path

    return write
