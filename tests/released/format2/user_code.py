"""A user's feature function, extractor subclass and learner subclass. The saved models record this file's hash."""

import numpy as np

from accentlab.features import ClipExtractor
from accentlab.learners import Learner


def compute_band_levels(samples, rate, band_count=8):
    power = np.abs(np.fft.rfft(samples, 2**16)[1:]) ** 2
    return {"level": np.log(power.reshape(band_count, -1).mean(axis=1) + 1e-10)}


class ZeroCrossings(ClipExtractor):
    def names(self):
        return ["zero_crossing_rate", "seconds"]

    def analyse(self, recording):
        return {"values": [np.mean(np.diff(recording.samples > 0)), len(recording.samples) / 16_000]}


class NearestCentroid(Learner):
    takes_numbers = False

    def __init__(self, powers=(1, 2)):
        self.powers = powers

    def _settings(self, train):
        return [{"power": power} for power in self.powers]

    def _fit_setting(self, setting, train):
        members = np.eye(train.class_count)[train.target]
        self.centroids_ = members.T @ train.features() / np.maximum(members.sum(axis=0), 1)[:, None]
        self.power_ = setting["power"]

    def _scores(self, features):
        return -(np.abs(features[:, None] - self.centroids_) ** self.power_).mean(axis=2)
