"""Making an object of a user's class, and refusing one that doesn't fit its base class, before any work is done."""

import inspect
from collections.abc import Callable, Sequence
from typing import Any

from accentlab.checks import parse_switch
from accentlab.errors import InputError, unknown
from accentlab.storage.own_code import running


def check_call(function: Callable[..., Any], name: str, arguments: Sequence[str], settings: dict[str, Any]) -> None:
    """Refuse `function`, which a message calls `name`, unless it takes `arguments` in order and `settings` by name."""
    signature = inspect.signature(function)
    if not any(parameter.kind is parameter.VAR_KEYWORD for parameter in signature.parameters.values()):
        for key in settings.keys() - signature.parameters.keys():
            raise unknown(f"parameter of {name}:", key, signature.parameters)
    try:
        signature.bind(*arguments, **settings)
    except TypeError as error:
        call = ", ".join([*arguments, *(f"{key}=..." for key in settings)])
        raise InputError(f"{name} is called with ({call}), but takes {signature}: {error}.") from error


def parse_switches(function: Callable[..., Any], settings: dict[str, Any]) -> dict[str, Any]:
    """Return `settings` with yes, no, on and off as booleans, where `function` takes a boolean."""
    defaults = {key: parameter.default for key, parameter in inspect.signature(function).parameters.items()}
    return {key: parse_switch(value, defaults.get(key)) for key, value in settings.items()}


def call(function: Callable[..., Any], name: str, settings: dict[str, Any]) -> Any:
    """What a user's function or class gives for `settings`."""
    check_call(function, name, [], settings)
    with running():
        return function(**parse_switches(function, settings))


def check_methods(kind: type, base: type, name: str, needed: Sequence[str]) -> None:
    """Refuse a subclass of `base` that lacks one of the `needed` methods, or gives one other arguments."""
    for method in needed:
        arguments = list(inspect.signature(getattr(base, method)).parameters)
        if getattr(kind, method) is getattr(base, method):
            raise InputError(f"{name} needs a method `{method}({', '.join(arguments)})`.")
        if inspect.isfunction(found := inspect.getattr_static(kind, method)):
            check_call(found, f"{name}.{method}", arguments, {})
