"""What is kept of every encoder layer."""

import numpy as np

from accentlab.analysis.analyser import Analyser, Arrays, Recording
from accentlab.encoders.encoder import Encoder


class LayerStatistics(Analyser):
    """The `mean` and `deviation` (layer, width) of all layers, so that another choice of layers needs no new pass."""

    stage = "encode"

    def __init__(self, encoder: Encoder) -> None:
        self.encoder = encoder

    def analyse(self, recording: Recording) -> Arrays:
        return {name: recording[self.encoder][name].astype(np.float16) for name in ("mean", "deviation")}
