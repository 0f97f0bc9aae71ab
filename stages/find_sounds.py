"""Find the phones that the classes say differently, or that change along the score."""

from accentlab.pipeline.stage import build, stage

with stage(__file__) as config:
    from accentlab.evaluation.hearing import MAX_HOURS, hear
    from accentlab.evaluation.sounds import SoundFinder
    from accentlab.pipeline.extraction import project_clips
    from accentlab.pipeline.findings import save_sounds, training_cases

    clips, alignment, cases = project_clips(), build(config["alignment"]), training_cases(max_hours=MAX_HOURS)
    recogniser, sounds, clip_count = alignment.tokens, [], 0
    if tokens := hear(clips.take(cases.clips.tolist()), alignment):
        sounds = SoundFinder(tokens, cases, clips.clips, recogniser.inventory, recogniser.name).find(config["target"])
        clip_count = len(set(tokens.clips.tolist()))
    from_text = tokens is not None and tokens.shares is not None
    save_sounds(sounds, clips.clips, language=recogniser.name, from_text=from_text, clip_count=clip_count)
    print(f"{len(sounds)} findings on which sounds differ")
