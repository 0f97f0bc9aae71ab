# Rectifier networks with probabilistic voting (2016 paper: width 100 for deception, 500 for native language).
_target_: accentlab.learners.DNN
layers: 3  # hidden layers; a list is searched
width: 100  # units a layer; a list is searched
lambdas: null  # probabilistic sampling, 0 (priors) to 1 (equal classes), in place of class weights; a list is searched
members: 10  # networks, each from its own random start
search_members: 3  # networks on each inner fold
search_folds: null  # inner folds to use; null: all, or one where the table is over 1 GB
dropout: 0.2
epochs: 30  # at most
patience: 5  # stop after this many epochs without a lower validation loss; null: always run `epochs`
epoch_rows: 4000  # rows drawn afresh for an epoch, and rows watched for stopping, at most; null: all
landmarks: 4000  # with over twice as many rows and features, the networks train in the span of so many rows
batch_size: 64
learning_rate: 0.001  # Adam's
class_weight: true  # weigh classes by inverse frequency
sampling: null  # or up, down: balance the classes inside each training fold
seed: 0
