"""Settings, and changes to them, in words."""

from msgspec.structs import fields, replace

from clflab.core.experiment import Data, EvaluationProtocol, Experiment, Generated, ModelConfig, Split, Upload
from clflab.core.wording.changes import changes
from clflab.core.wording.settings import in_words, model_names

LOGISTIC, KNN = ModelConfig("logistic"), ModelConfig("knn")


def test_each_change_is_one_line():
    before = Experiment(Data(features=("a", "b")), (LOGISTIC, KNN))
    after = Experiment(
        Data(features=("b", "c")),
        (ModelConfig("logistic", {"l2": 0.5}), ModelConfig("lda")),
        EvaluationProtocol(tune=True),
    )
    assert changes(before, before) == []
    assert changes(before, after) == [
        "Now uses “c”",
        "Leaves out “a”",
        "Tuning: from off to on",
        "Added LDA",
        "Removed KNN",
        "Logistic regression, L2 penalty: from 1 to 0.5",
    ]


def test_no_field_of_an_experiment_can_change_unseen():
    others = {
        "source": Generated(),
        "test": Upload("test.csv", "0"),
        "reading": replace(Data().reading, decimal="comma"),
        "features": ("a",),
        "types": {"a": "category"},
        "undo": ("rare_class",),
        "split": Split("time"),
        "kind": "holdout",
        "metric": "f1",
        "holdout": 0.5,
        "scale": False,
    }
    for name in ("target", "group", "time", "positive"):
        others[name] = "a"
    for name in ("folds", "repeats", "seed"):
        others[name] = 7

    def variants(struct):
        return [replace(struct, **{field.name: others.get(field.name, True)}) for field in fields(struct)]

    protocols = variants(EvaluationProtocol()) + [EvaluationProtocol(split) for split in variants(Split())]
    experiments = [Experiment(data) for data in variants(Data())]
    experiments += [Experiment(protocol=protocol) for protocol in protocols]
    assert [len(changes(Experiment(), experiment)) for experiment in experiments] == [1] * len(experiments)


def test_settings_and_names_are_written_out():
    assert (
        in_words(ModelConfig("logistic", {"l2": 2.0, "order": "cyclic"}))
        == "L2 penalty: 2; Row order: cyclic"
    )
    models = (KNN, ModelConfig("knn", {"k": 3}), KNN, ModelConfig("knn", {"k": 1}, "mine"))
    assert model_names(Experiment(models=models)) == {
        "knn": "KNN",
        "knn_2": "KNN (k=3)",
        "knn_3": "KNN 3",
        "mine": "mine",
    }
