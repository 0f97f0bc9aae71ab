"""A user's own Python file: hashing it, importing it, and reporting a mistake in it by its line.

Only the standard library is imported, as every command passes through `mistakes`.
"""

import ast
import copyreg
import hashlib
import importlib
import linecache
import os
import re
import sys
import tokenize
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any, Self

from accentlab.errors import InputError, unknown
from accentlab.estimator import Estimator
from accentlab.storage.fingerprints import bare_code

#: How params.yaml names a function or class: `mine.py:bands`.
REFERENCE = re.compile(r"(.+\.py):(.*)")

#: The files of each imported `Code`, by their modules' names.
_IMPORTED: dict["Code", dict[str, Path]] = {}
#: What a message calls each such file, by its full path.
_SHOWN: dict[str, str] = {}


def enclosing_project(directory: Path | None = None) -> Path | None:
    """The project folder that `directory` lies in; by default the working directory."""
    directory = (directory or Path.cwd()).resolve()
    return next((folder for folder in (directory, *directory.parents) if (folder / "dvc.yaml").is_file()), None)


def project_file(name: str) -> Path:
    """A file that params.yaml names. A queued experiment's copy lacks those that git doesn't track."""
    folders = (enclosing_project() or Path.cwd(), Path(os.environ.get("DVC_ROOT", ".")))
    places = [(folder / Path(name).expanduser()).absolute() for folder in folders]
    return next((place for place in places if place.is_file()), places[0])


def _read(path: Path) -> tuple[str, ast.Module]:
    try:
        with tokenize.open(path) as file:
            return (source := file.read()), ast.parse(source, path.name)
    except SyntaxError as error:
        raise InputError(f"{path.name}, line {error.lineno or 1}: {type(error).__name__}: {error.msg}") from error
    except (OSError, ValueError) as error:
        raise InputError(f"{path} can't be read as Python code: {error}") from error


def _imported(tree: ast.Module, package: list[str]) -> Iterator[list[str]]:
    """The parts of each name that a file in `package` may import as a module."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            start = package[: len(package) - node.level + 1] if node.level else []
            yield from ([*start, *filter(None, (node.module or "").split(".")), alias.name] for alias in node.names)


def _sources(main: Path) -> dict[str, tuple[Path, str]]:
    """The path and text of `main`, under "", and of all beside it that it imports, under their module names."""
    found, queue = {}, [("", main)]
    while queue:
        name, path = queue.pop()
        if name in found:
            continue
        source, tree = _read(path)
        found[name] = path, source
        for parts in _imported(tree, list(path.parent.relative_to(main.parent).parts)):
            for end in range(1, len(parts) + 1):
                place = main.parent.joinpath(*parts[:end])
                files = (file for file in (place / "__init__.py", place.with_suffix(".py")) if file.is_file())
                queue += [(".".join(parts[:end]), file) for file in files][:1]
    return found


def _digest(sources: dict[str, tuple[Path, str]]) -> str:
    bare = sorted((name, bare_code(source)) for name, (_, source) in sources.items())
    return hashlib.sha256(ascii(bare).encode()).hexdigest()[:20]


@contextmanager
def mistakes(during: str = "") -> Iterator[None]:
    """Turn an exception that passed through a user's code into an `InputError` with their file and line."""
    try:
        yield
    except (InputError, MemoryError, BrokenPipeError):
        raise
    except (Exception, SystemExit) as error:
        # A worker process sends its traceback as text.
        frames = re.findall(r'File "(.+)", line (\d+)', "".join(traceback.format_exception(error)) if _SHOWN else "")
        if not (own := [(file, int(line)) for file, line in frames if file in _SHOWN]):
            raise
        place, text = f"{_SHOWN[own[-1][0]]}, line {own[-1][1]}", linecache.getline(*own[-1]).strip()
        raise InputError(f"{place}{during and f', {during}'}: {type(error).__name__}: {error}\n    {text}") from error


@contextmanager
def running(during: str = "") -> Iterator[None]:
    """`mistakes`, with what the user's code prints kept out of a command's own output."""
    with mistakes(during), redirect_stdout(sys.stderr):
        yield


@dataclass(frozen=True)
class Code:
    """A user's file, with the files beside it that it imports. Making one runs nothing; `module` does."""

    #: The name that params.yaml gives it.
    file: str
    #: A hash of all those files, less their comments and docstrings.
    digest: str
    #: Where it lies on this machine. This is never saved.
    path: Path

    @classmethod
    def of(cls, file: str, path: Path | None = None) -> Self:
        """The code that is now at `path`; by default, in the project's `file`."""
        if not (path := (path or project_file(file)).absolute()).is_file():
            raise unknown("Python file", file, [found.name for found in path.parent.glob("*.py")])
        return cls(file, _digest(_sources(path)), path)

    @property
    def name(self) -> str:
        """Its name as a module. The file's own could be a library's, such as `signal`."""
        return f"own_code_{self.digest}"

    def parse_sources(self) -> dict[str, ast.Module]:
        """Return the syntax tree of the file, under "", and those of the files that it imports, by module name."""
        return {name: ast.parse(source) for name, (_, source) in _sources(self.path).items()}

    def module(self) -> ModuleType:
        """Import the file, once."""
        if self in _IMPORTED and _is_from(self.name, self.path):
            return sys.modules[self.name]
        if _digest(sources := _sources(self.path)) != self.digest:
            raise InputError(f"{self.file} changed while it was in use. Run the command again.")
        files = {name or self.name: path for name, (path, _) in sources.items()}
        self._let_import(files)
        module = sys.modules[self.name] = ModuleType(self.name)
        module.__file__ = str(self.path)
        with running():
            exec(compile(sources[""][1], self.path, "exec", dont_inherit=True), vars(module))
        _IMPORTED[self] = files
        for member in self.members().values():
            if isinstance(member, type) and issubclass(member, Estimator):
                copyreg.pickle(member, _reduce)
        return module

    def _let_import(self, files: dict[str, Path]) -> None:
        """Make the file's neighbours importable, after all that is installed, and in place of earlier versions."""
        earlier = {str(code.path.parent) for code in _IMPORTED} - {str(self.path.parent)}
        others = [entry for entry in sys.path if entry not in earlier]
        sys.path[:] = dict.fromkeys([*others, str(self.path.parent), *sys.path])
        importlib.invalidate_caches()
        for name, path in files.items():
            _SHOWN[str(path)] = str(Path(self.file).parent / path.relative_to(self.path.parent))
            if getattr(sys.modules.get(name), "__file__", None) in _SHOWN:
                del sys.modules[name]

    def members(self) -> dict[str, Any]:
        """The functions and classes that these files define, by full name. What they merely import isn't among them."""
        self.module()
        return {
            f"{name}.{key}": member
            for name, path in _IMPORTED[self].items()
            if _is_from(name, path)
            for key, member in vars(sys.modules[name]).items()
            if callable(member) and getattr(member, "__module__", None) == name
        }

    def get(self, name: str) -> Any:
        """What the file calls `name`."""
        if name not in (found := vars(self.module())):
            own = [key for key, member in found.items() if owner(member)]
            raise unknown(f"name in {self.file}:", name, own)
        return found[name]


def _is_from(module: str, path: Path | None) -> bool:
    """Whether the imported `module` is this file. An installed one of the same name comes first."""
    return path is not None and getattr(sys.modules.get(module), "__file__", None) == str(path)


def imported() -> list[Code]:
    """The users' code that this process runs, the latest first."""
    return [code for code in reversed(_IMPORTED) if _is_from(code.name, code.path)]


def owner(member: object) -> Code | None:
    """The code that defines a function or class, if it is a user's."""
    module = getattr(member, "__module__", "")
    return next((code for code in imported() if _is_from(module, _IMPORTED[code].get(module))), None)


def full_name(member: Any) -> str:
    """A function's or class's key in `Code.members`."""
    return f"{member.__module__}.{member.__name__}"


def blank(code: Code, name: str) -> Any:
    """An instance of one of `code`'s classes, without any attribute."""
    if not isinstance(kind := code.members().get(name), type):
        raise ValueError(f"{code.file} defines no class {name.rpartition('.')[2]}")
    return object.__new__(kind)


def _reduce(instance: object) -> Any:
    """A worker process has to import the file before it can take an object of its classes."""
    return blank, (owner(type(instance)), full_name(type(instance))), vars(instance)


def resolve(reference: str, digest: str | None = None) -> Any:
    """What `mine.py:bands` names. With a `digest`, the code must still have that hash."""
    file, _, name = reference.rpartition(":")
    if (code := Code.of(file)).digest != (digest or code.digest):
        raise InputError(f"{file} changed while the pipeline was running. Run `dvc repro` again.")
    return code.get(name)
