# The 2019 paper's topology search, on the same DNN.
defaults: [dnn, _self_]
layers: [2, 3, 4, 5]
width: [50, 100, 200, 500]
members: 3
search_members: 1
search_folds: 1
dropout: 0.2
patience: 10
epoch_rows: 2000
batch_size: 128
