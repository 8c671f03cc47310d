"""Ordering a menu with no trained ranker."""

import numpy as np
from numpy.typing import NDArray

from pipeline.learner.ranker import Table
from pipeline.linking import context_features, wording_features
from pipeline.priors import weights

FEATURES = (*wording_features.NAMES, *context_features.NAMES)
# Set by hand, since the fitted weights come from runs with no memory. One precedent outweighs a concept's
# prominence, and not a neighbour such as "Texas" after "Paris".
_OF_MEMORY = {"precedent_share": 1.0, "precedent_count": 0.2}


def prior_scores(table: Table) -> NDArray[np.float32]:
    by_name = {**weights("line"), **_OF_MEMORY}
    # A concept's standing matters most among those with one name.
    if not table[:, FEATURES.index("is_name")].any():
        by_name |= {name: by_name[name] / 2 for name in ("descendants", "depth")}
    return table @ np.array([by_name.get(name, 0) for name in FEATURES], dtype=np.float32)


def context_scores(table: Table) -> NDArray[np.float32]:
    """The part of the prior that does not come from the words themselves, nor from a concept's standing."""
    by_name = {**weights("line"), **_OF_MEMORY}
    counted = {*context_features.NAMES, *_OF_MEMORY} - {"closeness_gap", "descendants"}
    return table @ np.array([by_name.get(name, 0) * (name in counted) for name in FEATURES], dtype=np.float32)
