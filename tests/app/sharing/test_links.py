"""Links that hold an experiment."""

import base64
import json
import zlib

import pytest
from dashboard import labelled, open_page, refusals, words

from clflab.app.choices import Choices
from clflab.app.sharing import links
from clflab.core.experiment import Data, EvaluationProtocol, Experiment, Generated, ModelConfig, Upload


def packed(plain):
    return "2." + base64.urlsafe_b64encode(zlib.compress(json.dumps(plain).encode())).decode()


def test_a_link_holds_the_whole_experiment():
    experiment = Experiment(
        Data(Generated("xor", {"rows": 90})), (ModelConfig("knn", {"k": 3}),), EvaluationProtocol(seed=4)
    )
    assert links.decode(links.encode(Choices(experiment, {"delta": 0.1}))) == links.Link(
        experiment, {"delta": 0.1}
    )


def test_an_address_never_names_anything_in_an_upload():
    experiment = Experiment(
        Data(Upload("pay.csv", "ab"), target="fired"), protocol=EvaluationProtocol(positive="Ann")
    )
    assert links.decode(links.encode(Choices(experiment, {"column": "pay"}))) == links.Link(upload=True)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (links.encode(Choices())[:-9], "damaged"),
        ("nonsense", "damaged"),
        ("3.abcd", "newer"),
        (packed({"view": {"a": "b" * 10**6}}), "damaged"),
        (packed({"experiment": {"models": [{"id": "knn", "params": {"k": 10**9}}]}}), "from 1 to 1,000"),
        (
            packed({"experiment": {"data": {"source": {"type": "generated", "params": {"rows": 1e9}}}}}),
            "to 100,000",
        ),
        (packed({"experiment": {"data": {"source": {"type": "sample", "name": "../x"}}}}), "no sample"),
        (
            packed({"experiment": {"data": {"source": {"type": "upload", "name": "", "sha256": ""}}}}),
            "uploaded file",
        ),
    ],
    ids=range(8),
)
def test_a_bad_link_gets_its_error_alone_and_stays_in_the_address(text, cause):
    app = open_page("compare", query={"x": text})
    assert cause in words(app)
    assert not app.exception
    assert words(app) == refusals(app)[0]
    assert not app.dataframe
    assert app.query_params == {"x": text}
    labelled(app.button, "Start with a sample instead").click().run()
    assert app.dataframe
    assert not refusals(app)
