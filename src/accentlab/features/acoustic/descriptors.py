"""The 65 low-level descriptors of ComParE, which the audio words and the per-phone rows share."""

import numpy as np

from accentlab.analysis.analyser import Analyser, Arrays, Recording
from accentlab.audio.decoding import HOP
from accentlab.features.acoustic import smile

#: The descriptors that openSMILE takes from 60 ms windows. The others come from 20 ms ones.
WIDE = ("F0final", "voicing", "jitter", "shimmer", "logHNR", "pcm_zcr")


class ComparEDescriptors(Analyser):
    """Gives "frames": (len(samples) // 160, 65), on the same grid as the phones."""

    needs_library = "opensmile"

    def names(self) -> list[str]:
        """The column names."""
        return smile.column_names("lld")

    def analyse(self, recording: Recording) -> Arrays:
        wide = np.array([name.startswith(WIDE) for name in self.names()])
        parts = []
        for piece in smile.pieces(recording.samples):
            # openSMILE's windows start together. This centres the wide ones, and the narrow ones two frames later.
            frames = smile.run("lld", np.pad(piece, (5 * HOP // 2, 6 * HOP), mode="reflect"))
            count = len(piece) // HOP
            parts.append(np.where(wide, frames[:count], frames[2 : count + 2]))
        return {"frames": np.concatenate(parts)}
