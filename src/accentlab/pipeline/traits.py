"""What the classes that conf/ names declare about themselves.

Importing them all would slow every run, so their answers are remembered until their code changes.
"""

import inspect
import pkgutil
from contextlib import closing
from pathlib import Path
from typing import Any

from accentlab.errors import InputError, unknown
from accentlab.estimator import Estimator
from accentlab.pipeline.stage import Config, nodes
from accentlab.storage.digests import StatCache
from accentlab.storage.fingerprints import code_digest

#: The class attributes that `configure` goes by. `Analyser` says what each means.
DECLARED = ("stage", "reads_text", "needs_library", "pretrained", "tied_to_encoder")


def _ask(target: str) -> Config:
    try:
        named = pkgutil.resolve_name(target)
    except (ImportError, AttributeError, ValueError) as error:
        raise InputError(
            f"The configuration names {target}, which doesn't exist. If that name is from an earlier accentlab, run "
            "`accentlab upgrade`."
        ) from error
    arguments = inspect.signature(named).parameters
    takes_any = any(argument.kind is argument.VAR_KEYWORD for argument in arguments.values())
    return {name: getattr(named, name, None) for name in DECLARED} | {
        "arguments": None if takes_any else [*arguments],
        "has_checks": isinstance(named, type)
        and issubclass(named, Estimator)
        and named.check_parameters is not Estimator.check_parameters,
    }


class Traits:
    """The declarations of accentlab's own classes. Without a `cache` they are asked anew."""

    def __init__(self, cache: Path | None = None) -> None:
        self._cache = cache
        self._known: dict[str, Config] = {}

    def of(self, node: Config) -> Config:
        """Those of one node's class, with its `arguments`, and whether it `has_checks` of them."""
        if not (target := node["_target_"]).startswith("accentlab."):
            return {}
        if target not in self._known:
            with closing(StatCache(self._cache, "traits")) as remembered:
                if not (found := remembered.get(target, code := code_digest(target, __name__))):
                    remembered.put([(target, code, found := _ask(target))])
            self._known[target] = found
        return self._known[target]

    def nodes(self, value: Any, trait: str) -> list[Config]:
        """The different nodes within `value` whose class declares `trait`."""
        return list({repr(node): node for node in nodes(value) if self.of(node).get(trait)}.values())

    def check_keys(self, value: Any) -> None:
        """Refuse a setting that its class doesn't take, such as one misspelt in a project's conf/."""
        for node in nodes(value):
            known = self.of(node).get("arguments")
            if known is not None and (strays := [key for key in node if key not in known and key[0] != "_"]):
                raise unknown(f"setting of {node['_target_']}:", strays[0], known)
