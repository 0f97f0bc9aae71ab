from .altered import AlteredClip as AlteredClip
from .clip import Clip as Clip
