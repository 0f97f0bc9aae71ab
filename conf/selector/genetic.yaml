# Genetic selection on one row a clip. Fitness is an RBF SVM's UAR or Spearman on held-out speakers.
_target_: accentlab.selection.GeneticSelector
ratio: 30        # zeros for each one in a first-generation bit string
population: 150
generations: 20  # the paper ran 750
patience: 10     # stop after so many generations without a record in best or mean fitness
mutation: 0.01   # the chance that a selected feature is swapped for another
elitism: 0.2     # the share of a generation that lives on unchanged
subsample: 1.0   # the share of rows that a generation is scored on
row_limit: 1500  # ... and the most; time grows with its square, and a worker needs 8 bytes times that
finalists: 50    # scored again on all rows, where generations saw only samples
widen: true      # keep more columns, or all, unless the subset wins on unseen speakers; false is the paper's
seed: 0
