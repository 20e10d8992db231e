"""`communities` as an estimator, which follows scikit-learn's conventions without needing it."""

from dataclasses import dataclass, fields
from typing import Any, Self

from factions.arrays import Ints
from factions.community.detect import communities
from factions.errors import one_of


@dataclass(eq=False)
class Communities:
    """The parameters are those of `factions.communities`, and X is the graph in any form.

    After `fit`: `labels_`, `n_clusters_`, `confidence_`, and the whole `result_`.
    """

    k: int | None = None
    method: str = "auto"
    length: int | None = None
    threshold: float = 0
    min_size: int = 1
    seed: int = 0
    threads: int | None = None
    progress: bool = False

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def set_params(self, **parameters: Any) -> Self:
        for name, value in parameters.items():
            setattr(self, one_of("a parameter's name", name, self.get_params()), value)
        return self

    def fit(self, X: Any, y: Any = None) -> Self:
        self.result_ = result = communities(X, **self.get_params())
        self.labels_, self.confidence_ = result.labels, result.confidence
        self.n_clusters_, self.n_features_in_ = result.k, len(result.nodes)
        return self

    def fit_predict(self, X: Any, y: Any = None) -> Ints:
        return self.fit(X).labels_

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import InputTags, Tags, TargetTags

        inputs = InputTags(sparse=True, pairwise=True)
        return Tags("clusterer", TargetTags(required=False), input_tags=inputs)
