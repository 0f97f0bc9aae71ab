"""Several sheets as one, though they spell their columns differently."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from accentlab.corpora.sheets.cells import plain
from accentlab.corpora.sheets.sheet import ROLES, Sheet


def respelt(names: Iterable[str], earlier: Iterable[str]) -> list[str]:
    """Column names, each spelt as among the `earlier` ones where it can be only one of those."""
    names, spellings = list(names), defaultdict(list)
    for name in dict.fromkeys(earlier):
        spellings[plain(name)].append(name)
    counts = Counter(plains := list(map(plain, names)))
    return [
        spellings[key][0] if len(spellings[key]) == counts[key] == 1 else name
        for name, key in zip(names, plains, strict=True)
    ]


def stacked(sheets: list[Sheet]) -> Sheet:
    """The rows of several sheets as one."""
    columns: dict[str, list[str]] = {}
    places: list[str] = []
    role_names: dict[str, str] = {}
    for sheet in sheets:
        aliases = {}  # One table's `sentence` is another's `text`.
        for role in ROLES.keys() - {"start", "end", "split"}:
            if (name := sheet.name_of(role)) and role_names.setdefault(role, name) not in sheet.columns:
                aliases[name] = role_names[role]
        names = respelt([aliases.get(name, name) for name in sheet.columns], columns)
        added = dict(zip(names, sheet.columns.values(), strict=True))
        before, blank = [""] * len(places), [""] * len(sheet.places)
        columns = {name: columns.get(name, before) + added.get(name, blank) for name in columns | added}
        places += sheet.places
    return Sheet(columns, places)
