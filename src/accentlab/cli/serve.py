"""`accentlab serve`."""

import argparse
import os
from importlib.util import find_spec
from pathlib import Path

from accentlab.errors import InputError
from accentlab.service.limits import Limits


def arguments(parser: argparse.ArgumentParser) -> None:
    """Declare what `run` takes."""
    parser.add_argument("--host", default="127.0.0.1", help="default: %(default)s. Any but loopback needs a token")
    parser.add_argument("--port", type=int, default=8000, help="default: %(default)s. 0 takes any that is free")
    parser.add_argument("--token-file", type=Path, metavar="FILE", help="holds the token (default: $ACCENTLAB_TOKEN)")
    parser.add_argument(
        "--allow-origin", action="append", default=[], metavar="URL", help="a site whose pages may call the service"
    )
    parser.add_argument(
        "--allow-forwarded", action="store_true", help="serve everyone whom a reverse proxy forwards, without a token"
    )
    parser.add_argument("--scorer", type=Path, metavar="PATH", help="a scorer of your own, for /score")
    parser.add_argument("--model", type=Path, metavar="PATH", help="a model file or a project folder, for /predict")
    parser.add_argument("--system", metavar="NAME", help="in that project (default: the best on devel)")
    parser.add_argument(
        "--code", action="append", default=[], type=Path, metavar="FILE", help="a Python file that the model may run"
    )
    limits = parser.add_argument_group("limits")
    for option, kind, meaning in (
        ("--max-megabytes", float, "of one upload"),
        ("--max-seconds", float, "of one recording"),
        ("--max-words", int, "of one text"),
        ("--max-waiting", int, "requests that may wait for a worker"),
        ("--workers", int, "requests that are worked on at once"),
    ):
        name = option.rpartition("-")[2]
        default, text = getattr(Limits, name), f"{meaning} (default: %(default)s)"
        limits.add_argument(option, dest=name, type=kind, default=default, metavar="N", help=text)


def _token(file: Path | None) -> str | None:
    """Never an option's value, which all users of the machine could read in its list of processes."""
    if file:
        return file.read_text(encoding="utf-8-sig", errors="replace").strip()
    return os.environ.get("ACCENTLAB_TOKEN", "").strip() or None


def run(
    host: str,
    port: int,
    token_file: Path | None,
    allow_origin: list[str],
    allow_forwarded: bool,
    scorer: Path | None,
    model: Path | None,
    system: str | None,
    code: list[Path],
    **limits: int,
) -> None:
    """Load and warm the models, and then answer until told to stop."""
    if not all(map(find_spec, ("fastapi", "uvicorn", "python_multipart"))):
        raise InputError("The service needs the `serve` extra. In accentlab's folder, run: pip install '.[serve]'")
    from accentlab.service import server, workers
    from accentlab.service.access import Access

    access = Access(host, _token(token_file), allow_origin, allow_forwarded=allow_forwarded)
    bounds = Limits(**limits)
    with server.bind(host, port) as listener:
        workers.bound_memory()
        from accentlab import Model, Scorer
        from accentlab.service.app import create_app

        trained = Model.load(model, system=system, code=code) if model or system else None
        app = create_app(Scorer.load(scorer) if scorer else Scorer.load(), trained, access=access, limits=bounds)
        server.serve(app, listener)
