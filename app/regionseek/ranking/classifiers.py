"""The classifiers of Ouni (2020): a linear SVM, linear discriminant analysis and nearest neighbours.

A classifier learns from (n, d) rows of about unit length, dense or sparse, and their (n,) labels, of which
two at least differ. It returns a scorer: from (m, d) rows to (m, labels) scores, which run from 0 to 1 and
sum to 1 in each row. Their columns are in the order of `np.unique(labels)`.

scikit-learn is slow to import, and a search never needs it, so each function imports its own part.
"""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from scipy.sparse import csr_array

Rows: TypeAlias = np.ndarray | csr_array
Scorer = Callable[[Rows], np.ndarray]
Classifier = Callable[[Rows, np.ndarray], Scorer]

FOLDS = 5
NEIGHBOURS = 5
MARGIN_SHARPNESS = 3
"""A row on one label's margin, and outside another's, scores e^6 times more for the first."""
LDA_AXES = 256
LDA_SHRINKAGE = 0.5


def svm(rows: Rows, labels: np.ndarray) -> Scorer:
    from sklearn.svm import LinearSVC

    narrowed = _narrowing(rows)
    model = LinearSVC(random_state=0).fit(narrowed(rows), _numbered(labels))
    return lambda asked: _shares(MARGIN_SHARPNESS * model.decision_function(narrowed(asked)))


def lda(rows: Rows, labels: np.ndarray) -> Scorer:
    """On the rows' main axes and with a shrunk covariance, since rows are usually fewer than columns."""
    from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
    from sklearn.utils.extmath import randomized_svd

    narrowed = _narrowing(rows)
    axes = randomized_svd(narrowed(rows), min(LDA_AXES, len(labels)), n_iter=2, random_state=0)[2].T
    points = narrowed(rows) @ axes
    # Each row stands twice, a little apart: a label with one row, or with equal rows, needs variance too.
    jitter = np.random.default_rng(0).normal(0, 1e-4, points.shape)
    model = LinearDiscriminantAnalysis(solver="lsqr", shrinkage=LDA_SHRINKAGE)
    model.fit(np.vstack([points + jitter, points - jitter]), np.tile(_numbered(labels), 2))
    return lambda asked: model.predict_proba(narrowed(asked) @ axes)


def knn(rows: Rows, labels: np.ndarray) -> Scorer:
    """The nearest rows by cosine vote, each with the inverse of its distance."""
    from sklearn.neighbors import KNeighborsClassifier

    model = KNeighborsClassifier(min(NEIGHBOURS, len(labels)), weights="distance", metric="cosine")
    return model.fit(rows, _numbered(labels)).predict_proba


CLASSIFIERS: dict[str, Classifier] = {"svm": svm, "lda": lda, "knn": knn}


def folds_of(labels: np.ndarray) -> np.ndarray:
    """Each row's fold, from 0. A label's rows are dealt round `FOLDS` folds, or fewer if none has as many."""
    shuffled = np.random.default_rng(0).permutation(len(labels))
    folds = np.empty(len(labels), int)
    count = min(FOLDS, np.unique_counts(labels).counts.max())
    folds[shuffled[np.argsort(labels[shuffled], kind="stable")]] = np.arange(len(labels)) % count
    return folds


def accuracy(classifier: Classifier, rows: Rows, labels: np.ndarray) -> float:
    """The share of rows that get their own label when their fold is held out. Each label needs two rows."""
    folds, right = folds_of(labels), 0
    for fold in np.unique(folds):
        known, held = np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)
        scores = classifier(rows[known], labels[known])(rows[held])
        right += int(np.count_nonzero(np.unique(labels[known])[scores.argmax(axis=1)] == labels[held]))
    return right / len(labels)


def _narrowing(rows: Rows) -> Callable[[Rows], Rows]:
    """Drops the columns that these rows never use, such as most of a large vocabulary. One always stays."""
    used = np.union1d(np.flatnonzero(abs(rows).sum(axis=0)), [0])
    return lambda asked: asked[:, used]


def _numbered(labels: np.ndarray) -> np.ndarray:
    return np.unique_inverse(labels).inverse_indices


def _shares(margins: np.ndarray) -> np.ndarray:
    """A softmax. With two labels scikit-learn gives only the second one's margin."""
    margins = np.column_stack([-margins, margins]) if margins.ndim == 1 else margins
    powers = np.exp(margins - margins.max(axis=1, keepdims=True))
    return powers / powers.sum(axis=1, keepdims=True)
