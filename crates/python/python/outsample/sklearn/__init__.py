"""outsample's models as scikit-learn estimators, and its splitters as `cv=` objects that know dates.

Each model of the catalogue has a regressor, a classifier or both, such as `LassoRegressor` and `ForestClassifier`.
A parameter that is left at None is chosen as the command chooses it, by cross-validation where need be.
"""

from .._catalogue import ESTIMATORS
from ._estimators import estimator_class
from ._splitters import CombinatorialPurged, PurgedKFold, SafeDefault, WalkForward

_CLASSES = {made.__name__: made for made in map(estimator_class, ESTIMATORS)}
globals().update(_CLASSES)

__all__ = ["CombinatorialPurged", "PurgedKFold", "SafeDefault", "WalkForward"]
__all__ += _CLASSES
