"""Decision trees as flat arrays, which need no library to load or to use."""

from dataclasses import dataclass
from typing import Any

import numpy as np


@dataclass
class Tree:
    """Node i sends a row to `children[i, 1]` if `features[i]` exceeds `thresholds[i]`, else to `children[i, 0]`."""

    children: np.ndarray
    """A leaf is its own child."""
    features: np.ndarray
    thresholds: np.ndarray
    values: np.ndarray
    depth: int

    @classmethod
    def of(cls, grown: Any, columns: np.ndarray, outputs: int) -> "Tree":
        """From scikit-learn's `tree_`, whose values go into `columns`, since a fold may lack a class."""
        children = np.column_stack([grown.children_left, grown.children_right])
        children = np.where(children < 0, np.arange(len(children))[:, None], children).astype(np.int32)
        values = np.zeros((len(children), outputs), np.float32)
        values[:, columns] = grown.value[:, 0]
        features = np.maximum(grown.feature, 0).astype(np.int32)
        return cls(children, features, grown.threshold.copy(), values, int(grown.max_depth))

    @classmethod
    def of_booster(cls, booster: Any) -> "Tree":
        """All the trees of a LightGBM regression. Their roots are the first nodes."""
        nodes = [tree["tree_structure"] for tree in booster.dump_model()["tree_info"]]
        children, depths = [], [0] * len(nodes)
        for index, node in enumerate(nodes):  # The list grows as it is walked.
            below = [node[side] for side in ("left_child", "right_child") if side in node]
            children.append([len(nodes), len(nodes) + 1] if below else [index, index])
            nodes += below
            depths += [depths[index] + 1] * len(below)
        features = np.array([node.get("split_feature", 0) for node in nodes], np.int32)
        thresholds = np.array([node.get("threshold", 0) for node in nodes], np.float64)
        values = np.array([[node.get("leaf_value", 0)] for node in nodes], np.float32)
        return cls(np.array(children, np.int32), features, thresholds, values, max(depths))

    def scores(self, X: np.ndarray, roots: int = 1) -> np.ndarray:
        """The value of each row's leaf, added up over the trees that start at the first `roots` nodes."""
        rows, nodes = np.arange(len(X))[:, None], np.tile(np.arange(roots), (len(X), 1))
        for _ in range(self.depth):
            nodes = self.children[nodes, (X[rows, self.features[nodes]] > self.thresholds[nodes]).view(np.uint8)]
        return self.values[nodes].sum(axis=1)
