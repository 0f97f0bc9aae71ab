# Every key that params.yaml may hold, and its default.
corpus: demo  # a manifest or a corpus folder
target: null  # the column to predict; by default the layout's own
target_kind: auto  # classes or numbers, where whole numbers could be either
speaker: null  # a column, a file-name pattern with one group, or `clip` if each clip is its own speaker
skip_unreadable: false  # leave out damaged or missing audio, and count it in the report
skip_unlabelled: false  # leave out clips with no label, and count them in the report
classes: null  # the classes to keep, and any to merge: [us, {uk: [england, scotland]}]; by default all

hold_out: {devel: 0.0, test: 0.0}  # shares of the speakers to set aside, where the corpus has no such split
folds: 5  # without a devel split, devel is pooled over this many speaker-disjoint folds; `speakers`: one each
inner_folds: 3  # folds inside each training set, on which settings are chosen
seed: 0  # for those splits; it is also added to the `seed` of each learner, selector and scorer
repeats: 1  # train and judge with this many seeds from `seed` up, for a mean and a deviation
tune_on: train  # `devel` gives the papers' protocol, and figures that are marked as optimistic

scale: null  # [low, high] of the target, for mapping other scales onto it
devel_scale: null  # [low, high], where the devel split was rated on another scale
extra_corpora: []  # more to train on, each {path, target, scale, speaker, unrelated_ids}
test_corpora: {}  # NAME: path, or NAME: {the same keys}; more to test on, each a column of the leaderboard

augment: false  # also train on crops and channel copies, and cut new audio to the corpus's bandwidth
robustness: auto  # report how the best system does on such copies; auto does where `augment` makes them anyway
max_copies: 1500  # there is one for every four seconds of speech, up to this many

selections: {}  # NAME: {features: [...], selector: ...}; systems can then list NAME among their features
systems: {}  # NAME: {features: [...], learner: ..., set: {...}}
fusions: {}  # NAME: {systems: [...], rule: ...}
set: {}  # changes to conf/
pause_control: true  # also try to tell the labels from the pauses alone
train_scorer: false  # train a model for `accentlab score`; needs transcripts and phone scores

reference: null  # the system that the report compares the others with; by default the first one listed
sounds: auto  # find which phones differ; auto does where a system already uses the English recogniser
embed_clips: false  # put the recordings that report.html plays inside it, rather than in results/clips

workers: null  # processes or threads; by default one a core
device: auto  # cpu or cuda; auto takes CUDA where there is one
scheduler: null  # the address of a Dask scheduler, to extract and select features on its workers
