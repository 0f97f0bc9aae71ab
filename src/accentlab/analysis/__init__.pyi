from .analyser import Analyser as Analyser
from .analyser import Recording as Recording
from .engine import Clips as Clips
from .store import Store as Store
