"""Feature sets from the project's own Python files: a function or a subclass, as in `mine.py:bands`."""

from accentlab.pipeline.stage import stage

with stage(__file__) as config:
    from accentlab.pipeline.extraction import write_tables

    write_tables(config)
