from .genetic import Evolution as Evolution
from .genetic import GeneticSelector as GeneticSelector
