# The mean of the systems' probabilities or numbers.
_target_: accentlab.models.Rule
