# A majority vote of the systems that are best in inner validation.
_target_: accentlab.models.BestVote
count: 3
