from dataclasses import replace

import numpy as np
import pytest

from classifier import starter
from classifier.blending import Blend
from classifier.data import STAGES, Example, Kind
from classifier.datasets import build_dataset, split
from classifier.errors import ClassifierError
from classifier.evaluation import calibration_error
from classifier.features.opening import opening_bonus
from classifier.model import Classifier
from classifier.progress import silent
from classifier.recipe import Recipe
from classifier.training import train
from tests.classifier import samples

BRIEF = Recipe(options={"epochs": 2})


def test_the_blend_has_both_papers_networks_and_each_serves_alone(blend):
    assert blend.members == ["linear", "encoder", "likeness", "lstm", "mfmi"]
    assert min(blend.weights.values()) > 0 and sum(blend.weights.values()) == pytest.approx(1)
    assert min(samples.accuracy(blend, member) for member in (None, "lstm", "mfmi")) >= 0.9


def test_each_network_keeps_its_learning_curve(blend):
    assert list(blend.curves) == ["lstm", "mfmi"]
    for curve in blend.curves.values():
        assert curve[-1]["loss"] < curve[0]["loss"] and curve[0]["accuracy"] is not None


def test_a_seed_makes_a_run_repeatable():
    first, again, other = (
        train(samples.examples(8), seed=seed, recipe=BRIEF).probabilities(["escola hospital"])
        for seed in (1, 1, 2)
    )

    assert np.array_equal(first, again) and not np.array_equal(first, other)


def test_progress_only_moves_forward_and_can_cancel():
    told = []
    train(samples.examples(8), recipe=BRIEF, progress=lambda stage, fraction: told.append((fraction, stage)))
    fractions = [fraction for fraction, _ in told]

    assert min(np.diff(fractions)) > -1e-9 and fractions[-1] == pytest.approx(1)
    assert {"lstm", "mfmi"} <= {stage for _, stage in told} <= set(STAGES)

    def cancel(stage, fraction):
        if stage == "lstm":
            raise InterruptedError

    with pytest.raises(InterruptedError):
        train(samples.examples(8), progress=cancel)


def test_scarce_duplicate_empty_and_long_examples_train():
    examples = [
        *[Example("falta remédio no hospital", "health")] * 5,
        Example("", "health"),
        Example("escola sem merenda", "school"),
        Example("professor " * 5_000, "school"),
        Example("😀", "emoji"),
    ]
    model = train(examples, descriptions={"river": "esgoto e poluição do rio"}, recipe=BRIEF)
    best = [p.suggestions[0].label for p in model.predict(["remédio", "merenda", "esgoto no rio"])]

    assert model.labels == ["health", "river", "school"]
    assert best == ["health", "school", "river"]


@pytest.mark.parametrize(
    ("examples", "options", "message"),
    [
        ([], {}, "nothing to learn"),
        ([Example(" ", "a"), Example("?!", "b")], {}, "nothing to learn"),
        (samples.examples(labels=["health"]), {}, "two labels"),
        ([Example("a", str(number)) for number in range(1_001)], {}, "1,001 different labels"),
        ([Example("a", "a", float("nan"))], {}, "weight"),
        (samples.examples(), {"model": "bert"}, "Unknown model"),
        (samples.examples(), {"model": "encoder"}, "needs the pretrained encoder"),
        (samples.examples(), {"language": "fr"}, "Unknown language"),
        (samples.examples(), {"recipe": Recipe(options={"speed": 2})}, "no setting 'speed'"),
        (samples.examples(), {"recipe": Recipe(options={"epochs": "many"})}, "epochs"),
        (samples.examples(), {"recipe": Recipe(options={"epochs": 0})}, "epochs"),
    ],
)
def test_unusable_input_is_refused_with_its_cause(examples, options, message):
    with pytest.raises(ClassifierError, match=message):
        train(examples, **options)


def test_copies_of_a_text_never_straddle_the_split():
    examples = samples.examples(10)
    training, validation = split(build_dataset(examples * 3, {}, "pt", 0, silent))

    assert validation.documents and set(validation.weights) == {3}
    assert not {d.text for d in training.documents} & {d.text for d in validation.documents}


def test_chinese_is_split_into_words():
    examples = [Example("被告人盗窃手机一部", "theft"), Example("被告人醉酒驾驶机动车", "driving")]
    text = "他醉酒后回家"
    best = train(examples, model="linear", language="zh").predict([text], explain=True)[0].suggestions[0]

    assert (best.label, text[best.keywords[0].start : best.keywords[0].end]) == ("driving", "醉酒")


def test_blending_calibrates_and_discounts_a_useless_member():
    random = np.random.default_rng(0)
    targets = random.integers(4, size=4_000)
    scores = {
        "bold": 10 * (np.eye(4)[targets] + random.normal(size=(4_000, 4))),
        "noise": random.normal(size=(4_000, 4)),
    }
    blend = Blend.fit({"bold": 0.5, "noise": 0.5}, scores, targets, np.ones(4_000), np.log(np.full(4, 0.25)))
    probabilities = blend.probabilities(scores)

    assert calibration_error(probabilities.max(axis=1), probabilities.argmax(axis=1) == targets) < 0.03
    assert 0 < max(blend.weights["noise"]) < 0.15


def test_one_correction_outweighs_members_that_disagree_and_spares_other_texts(encoder):
    text = "hospital cirurgia médico consulta na lagoa"
    model = train([*samples.examples(50), Example(text, "river", 3)], encoder=encoder, recipe=BRIEF)

    assert model.predict([text])[0].suggestions[0].label == "river"
    assert samples.accuracy(model) >= 0.9


def test_the_starter_learns_one_correction_and_abstains_on_greetings():
    text = "O posto de saúde do bairro está sem insulina há dois meses e o médico não aparece."
    examples = starter.examples()[::3]
    before = train(examples, model="linear")
    after = train([*examples, Example(text, "CON", 3)], model="linear")

    assert [model.predict([text])[0].suggestions[0].label for model in (before, after)] == ["HEA", "CON"]
    assert [p.abstain for p in before.predict(["Bom dia!", "vide anexo", "", text])] == [True, True, True, False]


def test_every_area_has_a_hundred_distinct_examples_and_its_attributes():
    examples, codes = starter.petitions(), [area["code"] for area in starter.areas()]

    assert len(codes) == 18 and set(starter.attributes()) == set(codes)
    assert min(len({e.text for e in examples if e.label == code}) for code in codes) >= 100
    assert {len(row) for row in starter.attributes("cail").values()} == {10}


def test_opening_words_count_for_more_only_where_they_tell_the_label():
    dataset = build_dataset(samples.examples(), {}, "pt", 0, silent)
    texts = [document.words for document in dataset.documents]

    assert opening_bonus([words + samples.FILLER * 3 for words in texts], dataset.targets) > 0
    assert opening_bonus([samples.FILLER * 3 + words for words in texts], dataset.targets) == 0


def invented(examples):
    return [replace(example, kind=Kind.INVENTED) for example in examples]


def test_only_real_examples_calibrate():
    def scale(examples):
        return np.mean(train(examples, model="linear").blends["blend"].weights["linear"])

    def noisy(examples):
        labels = list(samples.SUBJECTS)
        return [replace(e, label=e.label if n % 2 else labels[n % 3]) for n, e in enumerate(examples)]

    examples = samples.examples(100)
    on_day_one = scale(invented(examples))

    assert scale(invented(noisy(examples))) == pytest.approx(on_day_one)
    assert scale(invented(examples) + noisy(samples.examples(30, seed=1))) < 0.7 * on_day_one


def test_the_starter_trusts_likeness_more_for_a_subject_than_for_someones_case(encoder, tmp_path):
    topics = [Example(" ".join(words), label, kind=Kind.TOPIC) for label, words in samples.SUBJECTS.items()]
    examples = [*invented(samples.examples()), *topics]
    train(examples, encoder=encoder, recipe=Recipe(options={"epochs": 1})).save(tmp_path / "model")
    model = Classifier.load(tmp_path / "model")
    subject, case = "escola professor merenda", " ".join([*samples.FILLER, "escola"])
    served = model.probabilities([subject, case])

    assert np.allclose(served[0], model.probabilities([subject], "general"), atol=1e-5)
    assert np.allclose(served[1], model.probabilities([case], "blend"), atol=1e-5)
    assert not np.allclose(served[1], model.probabilities([case], "general"), atol=1e-3)


def test_half_of_an_offices_first_labels_calibrate_and_no_topic_does():
    topics = [Example(f"escola {word}", "school", kind=Kind.TOPIC) for word in samples.FILLER]
    examples = [*samples.examples(10, seed=1), *invented(samples.examples(50)), *topics]
    validation = split(build_dataset(examples, {}, "pt", 0, silent))[1]

    assert np.bincount(validation.kinds).tolist() == [15, 30]
