import ast
import io
import re
import tokenize

import pytest

from accentlab.storage import fingerprints, names


@pytest.mark.parametrize("folder", [fingerprints.PACKAGE, fingerprints.PACKAGE.parent.parent / "stages"])
def test_every_import_that_python_s_parser_finds_is_followed(folder):
    files = list(folder.rglob("*.py"))
    assert files
    for file in files:
        expected = set()
        for node in ast.walk(ast.parse(file.read_text())):
            if isinstance(node, ast.Import):
                expected |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                expected |= {node.module, *(f"{node.module}.{alias.name}" for alias in node.names)}
        assert expected <= fingerprints._scan(file)[1], file


def test_imports_over_several_lines_and_inside_functions(tmp_path):
    (tmp_path / "script.py").write_text(
        "def f():\n    from accentlab import (\n        metrics,\n        shipped,\n    )\n"
    )
    assert {"accentlab.metrics", "accentlab.shipped"} <= fingerprints._scan(tmp_path / "script.py")[1]


def test_bare_code_keeps_the_tokens_that_python_s_own_tokeniser_finds_outside_comments_and_docstrings():
    for file in fingerprints.PACKAGE.rglob("*.py"):
        source = file.read_text()
        docstrings = {
            (node.lineno, node.col_offset)
            for node in ast.walk(ast.parse(source))
            if isinstance(node, ast.Expr) and isinstance(getattr(node.value, "value", None), str)
        }
        tokens = tokenize.generate_tokens(io.StringIO(source).readline)
        kept = [token for token in tokens if token.type != tokenize.COMMENT and token.start not in docstrings]
        expected = "".join(token.string for token in kept)
        found = fingerprints.bare_code(source)
        assert re.sub(r"\\n|[\s{}]", "", found) == re.sub(r"\\n|[\s{}]", "", expected), file


@pytest.fixture
def digest(tmp_path, monkeypatch):
    monkeypatch.setattr(fingerprints, "PACKAGE", tmp_path)
    monkeypatch.setattr(names, "PACKAGE", tmp_path)

    def forget():
        for function in (fingerprints._scan, fingerprints._source, fingerprints._resources, names._exports):
            function.cache_clear()

    def after(files):
        for name, source in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(source)
        forget()
        return fingerprints.code_digest("accentlab.a")

    yield after
    forget()


def test_a_code_hash_follows_imports_at_any_depth_and_nothing_else(digest):
    first = digest(
        {"a.py": "def f():\n    from accentlab import b", "b.py": "from accentlab.c import x", "c.py": "x=1"}
    )
    assert digest({"d.py": "y = 2"}) == first
    assert digest({"c.py": "x=2"}) != first


def test_a_code_hash_follows_a_public_name_to_its_module_alone(digest):
    stub = "from .one import One as One\nfrom .two import Two as Two\n"
    first = digest({"a.py": "from accentlab.b import One", "b/__init__.pyi": stub, "b/one.py": "One = 1"})
    assert digest({"b/two.py": "Two = 3"}) == first
    assert digest({"b/one.py": "One = 2"}) != first


def test_a_code_hash_holds_the_templates_of_a_module_s_package(digest):
    first = digest({"a.py": "from accentlab.b import page", "b/page.py": "", "b/templates/page.html": "<p>"})
    assert digest({"b/other.py": "x = 1", "c/templates/page.html": "<b>"}) == first
    assert digest({"b/templates/page.html": "<b>"}) != first


def test_comments_and_docstrings_are_no_part_of_a_code_hash_but_strings_are(digest):
    first = digest({"a.py": 'def f():\n    return g(\n        """# 1"""\n    )\n'})
    assert (
        digest({"a.py": '"""It\'s."""\n# (\ndef f():\n    """F."""\n\n    return g(  # "\n        """# 1"""\n    )'})
        == first
    )
    assert digest({"a.py": 'def f():\n    return g(\n        """# 2"""\n    )\n'}) != first


def test_the_clip_and_the_voice_activity_runtime_are_part_of_the_inspection_s_hash(monkeypatch):
    before, get_version, scan = (
        fingerprints.code_digest("accentlab.corpora.inspection"),
        fingerprints.library_version,
        fingerprints._scan,
    )
    with monkeypatch.context() as patch:
        patch.setattr(fingerprints, "library_version", lambda name: "0" if name == "onnxruntime" else get_version(name))
        assert fingerprints.code_digest("accentlab.corpora.inspection") != before
    monkeypatch.setattr(fingerprints, "_scan", lambda path: ("0", set()) if path.name == "clip.py" else scan(path))
    assert fingerprints.code_digest("accentlab.corpora.inspection") != before
