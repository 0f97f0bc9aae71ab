# Bag of audio words over the 65 ComParE descriptors and their deltas. Needs the `opensmile` extra.
stage: count_audio_words
extractor:
  _target_: accentlab.features.AudioWords
  descriptors:
    _target_: accentlab.features.ComparEDescriptors
  words: 1000  # in each of the two codebooks
  assignments: 10  # nearest words that a frame counts for
  max_frames: 100000  # most frames and clips that give the scaling and the words
  max_clips: 5000
  seed: 0
