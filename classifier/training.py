"""Training: fit each member, weigh and calibrate them on held-out texts, then let them learn those too."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np

from classifier import starter
from classifier.abstention import fit_abstention
from classifier.corrections import enforce_corrections
from classifier.data import BLEND, GENERAL, NO_NETWORKS, QUICK, STAGES, STUDENTS, Attributes, Example
from classifier.datasets import build_dataset, read_texts, resample, split
from classifier.distillation import MAX_UNLABELLED, distil, with_encoder_vectors
from classifier.encoder.documents import fit_projection, with_embeddings
from classifier.encoder.runtime import Encoder
from classifier.errors import ClassifierError
from classifier.features.vectors import WordVectors, read_vectors, train_vectors
from classifier.model import Classifier
from classifier.models import METHODS
from classifier.models.base import Dataset, Method
from classifier.models.embedding import Likeness
from classifier.progress import Progress, StageProgress, Step, part, silent
from classifier.recipe import ARCHITECTURES, Recipe, check_setting
from classifier.search import search
from classifier.text.tokens import Document
from classifier.vocabulary import neutral_words, strongest_words
from classifier.weighting import SHARES, blend_members, fit_blend

# Rough shares of a run's time, for the progress bar.
COSTS = {
    "reading": 3,
    "encoding": 20,
    "vectors": 8,
    "linear": 6,
    "lstm": 25,
    "mfmi": 30,
    "fitting": 2,
    "blending": 2,
}
FIRST_FIT = 0.7  # of a member's time


def train(
    examples: Sequence[Example],
    *,
    model: str = BLEND,
    language: str = "pt",
    unlabelled: Sequence[str] = (),
    descriptions: Mapping[str, str] | None = None,
    attributes: Attributes | None = None,
    encoder: Encoder | None = None,
    seed: int = 0,
    progress: Progress | None = None,
    recipe: Recipe | None = None,
) -> Classifier:
    """Train the served blend, or one method by its name.

    `unlabelled` texts help the word vectors and the networks.
    A label in `descriptions` can be suggested with no example at all.
    """
    recipe = recipe or Recipe()
    served = choose_methods(model, recipe, has_encoder=encoder is not None)
    is_paper = recipe.preset == "paper"
    distils = not is_paper and any(name in STUDENTS for name in served)
    blended = choose_methods(BLEND, Recipe(), has_encoder=encoder is not None) if distils else {}
    teachers = {name: served.get(name, method) for name, method in blended.items() if name not in STUDENTS}
    methods = teachers | served
    encoder = encoder if any(method.NEEDS_ENCODER for method in methods.values()) else None
    needs_vectors = any(method.needs_vectors for method in methods.values())
    names = ["reading", *["encoding"] * bool(encoder), *["vectors"] * needs_vectors, *map(_stage, methods)]
    stages = StageProgress([*names, "blending"], COSTS, progress)

    step = stages.begin("reading")
    matter_only = language == "pt" and not is_paper
    dataset = build_dataset(
        examples, descriptions or {}, language, seed, part(step, 0, 0.7), matter_only=matter_only
    )
    extra = read_texts(unlabelled if needs_vectors else (), language, part(step, 0.7, 1), dataset.finder)
    dataset = replace(
        dataset,
        attributes=attributes or {},
        unlabelled=[document for document in extra if document.words and distils][:MAX_UNLABELLED],
        nothing=read_texts(starter.nothing_to_classify(language), language, silent),
    )
    projection = None
    if encoder:
        dataset = _encoded(dataset, encoder, stages.begin("encoding"))
        projection = fit_projection(dataset.documents, encoder)
    if needs_vectors:
        documents, step = [*dataset.documents, *extra], stages.begin("vectors")
        vectors = word_vectors(documents, recipe.vectors, *vector_settings(model, recipe), seed, step)
        if encoder and distils and projection is not None:
            vectors = with_encoder_vectors(vectors, documents, encoder, projection)
        dataset = replace(dataset, vectors=vectors)
    scores = _fit_members(served, teachers, dataset, recipe, stages)
    classifier = _assemble(served, scores, dataset, stages.begin("blending"))
    if any(method.NEEDS_ENCODER for method in served.values()):
        return replace(classifier, encoder=encoder, projection=projection)
    return classifier


def _encoded(dataset: Dataset, encoder: Encoder, step: Step) -> Dataset:
    groups = dataset.documents, dataset.unlabelled, dataset.nothing
    documents = [document for group in groups for document in group]
    encoded = iter(with_embeddings(documents, encoder.encode_cached([d.text for d in documents], step)))
    labelled, unlabelled, nothing = (list(islice(encoded, len(group))) for group in groups)
    return replace(dataset, documents=labelled, unlabelled=unlabelled, nothing=nothing)


def _fit_members(
    served: dict[str, Method],
    teachers: dict[str, Method],
    dataset: Dataset,
    recipe: Recipe,
    stages: StageProgress,
) -> dict[str, np.ndarray]:
    """Each one's scores of the validation texts, from before it learned them, and then of `dataset.nothing`."""
    validation = split(dataset)[1]
    scores: dict[str, np.ndarray] = {}
    taught: dict[str, np.ndarray] = {}  # the teachers' scores of every text, likewise
    distilled = None
    for name, method in (teachers | served).items():
        step, whole = stages.begin(_stage(name)), dataset
        if recipe.search:
            method.options = search(method, split(dataset)[0], recipe, part(step, 0, 0.9))
            step = part(step, 0.9, 1)
        if teachers and name in STUDENTS:
            if distilled is None:
                teacher = fit_blend(NO_NETWORKS, teachers, scores, dataset, validation)
                unseen = teacher.probabilities(scores)[: len(validation.documents)]
                distilled = distil(dataset, teacher, taught, unseen)
            whole = distilled
        training = resample(split(whole)[0], recipe.sampling)
        method.fit(training, part(step, 0, FIRST_FIT), validation if validation.documents else None)
        scores[name] = method.scores([*validation.documents, *dataset.nothing])
        if name in teachers:
            taught[name] = method.scores([*dataset.documents, *dataset.unlabelled])
        if name in served:
            method.refit(resample(whole, recipe.sampling), part(step, FIRST_FIT, 1))
    return scores


def _assemble(
    methods: dict[str, Method], scores: dict[str, np.ndarray], dataset: Dataset, step: Step
) -> Classifier:
    validation, members = split(dataset)[1], blend_members(methods, dataset)
    blends = {name: fit_blend(name, members[name], scores, dataset, validation) for name in members}
    for name in (QUICK, BLEND):
        if name in blends:
            enforce_corrections(members[name], blends[name], dataset)
    if GENERAL in blends and isinstance(likeness := methods["likeness"], Likeness):
        general = dataset.subset(np.flatnonzero(likeness.are_general(dataset.documents)))
        enforce_corrections(members[GENERAL], blends[GENERAL], general)
    held_out = [*validation.documents, *dataset.nothing]
    plain = [replace(document, embedding=None) for document in held_out]
    is_real = np.arange(len(held_out)) < len(validation.documents)
    abstention = {
        name: fit_abstention(
            held_out if any(method.NEEDS_ENCODER for method in members[name].values()) else plain,
            blend.probabilities(scores),
            is_real,
            dataset.invented_share,
        )
        for name, blend in blends.items()
    }
    reader = next((method for method in methods.values() if not method.NEEDS_ENCODER), None)
    classifier = Classifier(
        labels=dataset.labels,
        language=dataset.language,
        counts=dict(Counter(dataset.labels[target] for target in dataset.targets[len(dataset.labels) :])),
        methods=methods,
        blends=blends,
        abstention=abstention,
        weights=blends[BLEND].shares(scores),
        words=strongest_words(reader, dataset) if reader else {label: [] for label in dataset.labels},
        finder=dataset.finder,
        neutral=frozenset(neutral_words(dataset)),
    )
    step(1.0)
    return classifier


def choose_methods(model: str, recipe: Recipe, *, has_encoder: bool) -> dict[str, Method]:
    if model != BLEND and model not in METHODS:
        raise ClassifierError(f"Unknown model {model!r}. Choose one of {', '.join([BLEND, *METHODS])}.")
    wanted = SHARES if model == BLEND else [model]
    if not (names := [name for name in wanted if has_encoder or not METHODS[name].NEEDS_ENCODER]):
        raise ClassifierError(f"The {model} model needs the pretrained encoder, which is off or was not fetched.")
    known = {key: value for name in names for key, value in METHODS[name].DEFAULTS.items()}
    for key, value in recipe.options.items():
        if key not in known:
            raise ClassifierError(f"{model} has no setting {key!r}. It has {', '.join(sorted(known))}.")
        check_setting(key, value, known[key])
    methods = {}
    for name in names:
        kind = METHODS[name]
        chosen = {key: value for key, value in recipe.options.items() if key in kind.DEFAULTS}
        methods[name] = kind({**(kind.PAPER if recipe.preset == "paper" else {}), **chosen})
    return methods


def vector_settings(model: str, recipe: Recipe) -> tuple[int, int]:
    """The vectors' width, and how often a word must occur to have one."""
    if recipe.preset == "paper":
        return 100 if model == "mfmi" else 600, 5
    return 100, 2


def word_vectors(
    documents: Sequence[Document], source: str, width: int, min_count: int, seed: int, step: Step
) -> WordVectors:
    if source not in ARCHITECTURES:
        return read_vectors(Path(source))
    sentences = [document.words for document in documents]
    return train_vectors(sentences, step, architecture=source, width=width, min_count=min_count, seed=seed)


def _stage(member: str) -> str:
    return member if member in STAGES else "fitting"
