"""Migrate objects saved in formats 1 and 2 to the current names and fields. Format 1 named a class by its module."""

from typing import Any

#: Each name that a file or a project's conf/ can hold, and today's public name. Both leave out `accentlab.`.
NAMES = {
    "analysis.analyser.Analyser": "analysis.Analyser",
    "clip.Clip": "audio.Clip",
    "corpora.corpus.Corpus": "corpora.Corpus",
    "corpora.plan.Fit": "corpora.Fit",
    "corpora.plan.Plan": "corpora.Plan",
    "corpora.target.Target": "corpora.Target",
    "evaluation.fusion.BestVote": "models.BestVote",
    "evaluation.fusion.Fusion": "models.Fusion",
    "evaluation.fusion.Rule": "models.Rule",
    "evaluation.fusion.ScaledMean": "models.ScaledMean",
    "evaluation.fusion.Stacking": "models.Stacking",
    "evaluation.inputs.Block": "models.Block",
    "evaluation.model.Model": "models.Model",
    "evaluation.system.Outcome": "models.Outcome",
    "evaluation.system.System": "models.System",
    "evaluation.task.Task": "models.Task",
    "features.audio_words.AudioWords": "features.AudioWords",
    "features.autoencoder.Autoencoder": "features.Autoencoder",
    "features.descriptors.ComparEDescriptors": "features.ComparEDescriptors",
    "features.extractor.ClipExtractor": "features.ClipExtractor",
    "features.extractor.Extractor": "features.Extractor",
    "features.functionals.ComparEFunctionals": "features.ComparEFunctionals",
    "features.gop.GoodnessOfPronunciation": "features.GoodnessOfPronunciation",
    "features.imported.ImportedFeatures": "features.ImportedFeatures",
    "features.ivectors.IVectors": "features.IVectors",
    "features.ivectors.Supervectors": "features.Supervectors",
    "features.mel.MelSpectrogram": "features.MelSpectrogram",
    "features.mfcc.MfccStatistics": "features.MfccStatistics",
    "features.mixture.Mixture": "features.Mixture",
    "features.ngrams.PhoneNgrams": "features.PhoneNgrams",
    "features.pauses.PauseSpectrum": "features.PauseSpectrum",
    "features.phone_frames.PhoneOffset": "features.PhoneOffset",
    "features.phone_frames.PhoneSupervector": "features.PhoneSupervector",
    "features.phone_rows.PhoneRows": "features.PhoneRows",
    "features.phone_statistics.PhoneCounts": "features.PhoneCounts",
    "features.phone_statistics.PosteriorStatistics": "features.PosteriorStatistics",
    "features.phonotactics.ClassLikelihoods": "features.ClassLikelihoods",
    "features.phonotactics.ClassModels": "features.ClassModels",
    "features.phonotactics.LanguageLikelihoods": "features.LanguageLikelihoods",
    "features.pitch.PitchTrack": "features.PitchTrack",
    "features.pooled.PooledLayers": "features.PooledLayers",
    "features.pronunciation.PronunciationSummary": "features.PronunciationSummary",
    "features.prosody.Prosody": "features.Prosody",
    "features.sdc.StaticCepstra": "features.StaticCepstra",
    "features.supervised.Mapping": "features.Mapping",
    "features.supervised.SupervisedExtractor": "features.SupervisedExtractor",
    "features.total_variability.TotalVariability": "features.TotalVariability",
    "learners.adaboost.AdaBoostMH": "learners.AdaBoostMH",
    "learners.base.Learner": "learners.Learner",
    "learners.boosting.Boosting": "learners.Boosting",
    "learners.calibration.Calibration": "learners.Calibration",
    "learners.data.Target": "learners.Coding",
    "learners.dnn.DNN": "learners.DNN",
    "learners.forest.Forest": "learners.Forest",
    "learners.forest.Tree": "learners.Tree",
    "learners.genetic.Evolution": "selection.Evolution",
    "learners.genetic.GeneticSelector": "selection.GeneticSelector",
    "learners.kernels.Kernel": "learners.Kernel",
    "learners.kernels.Machine": "learners.Machine",
    "learners.lasso.Lasso": "learners.Lasso",
    "learners.ridge.KernelRidge": "learners.KernelRidge",
    "learners.scaling.Scaler": "learners.Scaler",
    "learners.stumps.Stumps": "learners.Stumps",
    "learners.svm.SupportVectorMachine": "learners.SupportVectorMachine",
    "phones.alignment.Alignment": "phones.Alignment",
    "phones.copies.AugmentedCopy": "phones.AugmentedCopy",
    "phones.encoder.Encoder": "encoders.Encoder",
    "phones.head.Head": "phones.Head",
    "phones.head.load_head": "phones.load_head",
    "phones.language_models.LanguageSet": "phones.LanguageSet",
    "phones.language_models.Trigrams": "phones.Trigrams",
    "phones.language_models.load_language_set": "phones.load_language_set",
    "phones.measures.PhoneMeasures": "phones.PhoneMeasures",
    "phones.pooling.PhoneMeans": "phones.PhoneMeans",
    "phones.recogniser.PhonePosteriors": "phones.PhonePosteriors",
    "phones.recogniser.PhoneTokens": "phones.PhoneTokens",
    "phones.statistics.LayerStatistics": "encoders.LayerStatistics",
    "phones.transcription.Transcript": "encoders.Transcript",
    "scoring.ensemble.Ensemble": "scoring.Ensemble",
    "scoring.evidence.PhoneEvidence": "scoring.PhoneEvidence",
    "scoring.scorer.Scorer": "scoring.Scorer",
    "scoring.training.ScorerTrainer": "scoring.ScorerTrainer",
}
#: For a public name, the fields that an older format lacks, with the values under which it behaves as it did.
ADDED: dict[str, dict[str, Any]] = {
    "audio.Clip": {"speech": None, "content": None, "channel": None, "track": None},
    "audio.AlteredClip": {"channel": None, "track": None, "original_channel": None, "original_track": None},
    "scoring.Scorer": {"speech_only": False, "detector": None, "stress": None, "specialists": None, "trees": None},
    "scoring.PhoneEvidence": {"adapted": None},
    "models.Model": {"speech_only": False, "bandwidth": None},
    "models.System": {"caution": None},
    "models.Outcome": {"copy_scores": None},
    "models.Task": {"seconds": None, "copies": None, "bandwidth": None},
    "encoders.Encoder": {"revision": ""},
    "corpora.Corpus": {"word_scores": None, "sources": None, "left_out": {}},
    **{
        f"learners.{name}": {"target_kind": "auto"}
        for name in ("AdaBoostMH", "Boosting", "DNN", "Forest", "Lasso", "SupportVectorMachine")
    },
    "learners.KernelRidge": {"target_kind": "auto", "firm": False},
    "selection.GeneticSelector": {"widen": False},
    "phones.Head": {"residual": False},
}
#: For a public name, the current name of each field that formats 1 and 2 saved under another.
RENAMED = {"audio.AlteredClip": {"channel": "degradation"}}
#: The fields of format 1 that nothing reads any more.
REMOVED = {"scoring.Scorer": {"match_weights"}}


def current_name(name: str) -> str:
    """The public name for a full name of format 1. Any other comes back as it is.

    >>> current_name("accentlab.learners.ridge.KernelRidge")
    'accentlab.learners.KernelRidge'
    """
    short = name.removeprefix("accentlab.")
    return f"accentlab.{NAMES[short]}" if short in NAMES else name


def migrate(name: str, state: dict[str, Any]) -> tuple[str, dict[str, Any]]:
    """One saved object's name and fields, as they would be saved today."""
    name = current_name(name)
    short = name.removeprefix("accentlab.")
    state = {RENAMED.get(short, {}).get(key, key): item for key, item in state.items()}
    return name, ADDED.get(short, {}) | {key: item for key, item in state.items() if key not in REMOVED.get(short, ())}
