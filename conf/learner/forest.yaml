# Random forest (2019 paper). Each split tries the square root of the number of features.
_target_: accentlab.learners.Forest
trees: 500
search_trees: 60  # trees on an inner fold that has at least `trees` rows
min_leaf: 3  # rows in a leaf, at least
tree_rows: 3000  # size of a tree's bootstrap sample, at most; null: the number of rows, as in the paper
class_weight: true  # weigh classes by inverse frequency
sampling: null  # or up, down: balance the classes inside each training fold
seed: 0
