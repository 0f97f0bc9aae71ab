"""The input of acoustic models that use no pretrained encoder."""

import numpy as np

from accentlab.audio import cepstra


def cepstral_frames(samples: np.ndarray) -> np.ndarray:
    """13 MFCCs less their mean, with deltas and double deltas."""
    static = cepstra.mfcc(samples, 13)
    return cepstra.with_deltas(static - static.mean(axis=0))
