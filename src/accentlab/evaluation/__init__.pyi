from .hearing import HeardPhones as HeardPhones
