from .encoder import Encoder as Encoder
from .pooling import LayerStatistics as LayerStatistics
from .transcription import Transcript as Transcript
