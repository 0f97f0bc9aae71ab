from .corpora.reading import read_corpus as read_corpus
from .errors import InputError as InputError
from .models.model import Model as Model
from .models.prediction import Prediction as Prediction
from .pipeline.feature_tables import load_features as load_features
from .scoring.scorer import Scorer as Scorer

__version__: str
