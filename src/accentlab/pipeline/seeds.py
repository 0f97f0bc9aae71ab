"""What the training stages need to run once for each seed."""

from typing import TYPE_CHECKING, Any

from accentlab.pipeline import layout

if TYPE_CHECKING:
    from accentlab.models.task import Task


def seeded(value: Any, offset: int) -> Any:
    """A config node with `offset` added to each `seed` in it.

    >>> seeded({"_target_": "Trainer", "ensemble": {"_target_": "Ensemble", "seed": 1}}, 7)["ensemble"]["seed"]
    8
    """
    if not isinstance(value, dict) or "_target_" not in value:
        return value
    return {
        key: item + offset if key == "seed" and isinstance(item, int) else seeded(item, offset)
        for key, item in value.items()
    }


def tasks() -> "list[Task]":
    """The task of each seed. The first gives the models and the main figures."""
    from accentlab.storage import archive

    return [archive.load(layout.TASK), *(repeat["task"] for repeat in archive.load(layout.REPEATS))]
