"""Hash the inputs of each selection, system or fusion, so that it reruns only when one of its own changes."""

from accentlab.pipeline.stage import stage, write_json

with stage(__file__, parallel=False) as config:
    from pathlib import Path

    from accentlab.pipeline import layout
    from accentlab.storage.digests import file_digest

    for name, inputs in config["inputs"].items():
        files = [file for path in map(Path, inputs) for file in (sorted(path.iterdir()) if path.is_dir() else [path])]
        digests = {file.as_posix(): file_digest(file, layout.stat_cache()) for file in files}
        write_json(digests, layout.LINKS / config["kind"] / f"{name}.json")
