"""Refusing settings that are out of range, before they turn into an obscure failure or a silently useless model."""

from collections.abc import Callable, Sequence
from numbers import Integral, Real
from typing import Any

from accentlab.errors import InputError

#: The words that YAML 1.1 reads as booleans. YAML 1.2 leaves them strings.
SWITCH_WORDS = {"yes": True, "on": True, "no": False, "off": False}


def parse_switch(value: Any, default: Any) -> Any:
    """Return yes, no, on or off as a boolean if the setting's `default` is a boolean or "auto"; else `value` itself.

    A list holds values to search.

    >>> parse_switch("No", default=True), parse_switch("no", default=None)
    (False, 'no')
    """
    if isinstance(value, list):
        return [parse_switch(item, default) for item in value]
    is_switch = isinstance(default, bool) or (isinstance(default, str) and default == "auto")
    return SWITCH_WORDS.get(value.lower(), value) if is_switch and isinstance(value, str) else value


def values_of(setting: Any) -> list[Any]:
    """The candidates of a setting that takes one value or a list to search."""
    return list(setting) if isinstance(setting, Sequence) and not isinstance(setting, str) else [setting]


def require(estimator: object, name: str, valid: Callable[[Any], bool], wanted: str) -> None:
    """Refuse the parameter `name` unless it is `valid`. One that its class lists in `_searched` may hold several."""
    setting = getattr(estimator, name)
    values = values_of(setting) if name in getattr(estimator, "_searched", ()) else [setting]
    if not values or not all(map(valid, values)):
        raise InputError(f"{type(estimator).__name__}'s `{name}` is {setting!r}. Set it to {wanted}.")


def require_counts(estimator: object, *names: str, optional: bool = False) -> None:
    """Whole numbers from 1 up; None too if `optional`."""
    for name in names:
        if not optional or getattr(estimator, name) is not None:
            require(
                estimator, name, lambda value: isinstance(value, Integral) and int(value) > 0, "a count of 1 or more"
            )


def require_shares(estimator: object, *names: str, zero: bool = True, one: bool = True) -> None:
    """Numbers between 0 and 1, with or without either end."""

    def valid(value: Any) -> bool:
        return isinstance(value, Real) and (0 < float(value) < 1 or (zero and value == 0) or (one and value == 1))

    for name in names:
        require(estimator, name, valid, f"a number in {'[' if zero else '('}0, 1{']' if one else ')'}")
