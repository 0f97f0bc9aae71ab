from .copies import Copies as Copies
from .corpus import Corpus as Corpus
from .plan import Fit as Fit
from .plan import Plan as Plan
from .reading import read_corpus as read_corpus
from .target import Target as Target
