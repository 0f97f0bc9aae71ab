from .assessment import Assessment as Assessment
from .detector import Detector as Detector
from .ensemble import Ensemble as Ensemble
from .evidence import PhoneEvidence as PhoneEvidence
from .scorer import Scorer as Scorer
from .stress import StressDetector as StressDetector
from .training import ScorerTrainer as ScorerTrainer
from .trees import PhoneTrees as PhoneTrees
