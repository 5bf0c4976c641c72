"""Links and shares that were written in format 2."""

import json
import shutil

import pytest
from serving import ROOT

from clflab.app.choices import Choices
from clflab.app.sharing import links
from clflab.app.sharing.store import store
from clflab.core.data.sources import describe_upload
from clflab.core.diagnostics.thresholds import Goal
from clflab.core.experiment import Data, EvaluationProtocol, Experiment, Generated, ModelConfig

FOLDER = ROOT / "tests/fixtures/format_2"
TABLE = b"x,label\n" + b"".join(b"%.1f,%d\n" % (row % 7 + row % 2 * 3.5, row % 2) for row in range(40))
UPLOAD = describe_upload("table.csv", TABLE)


def choices_on(source):
    data = Data(source, undo=("wild_values",))
    models = (ModelConfig("logistic"), ModelConfig("knn", {"k": 3}))
    thresholds = {"logistic": Goal("cost", miss_cost=4.0, alarm_cost=1.0)}
    return Choices(Experiment(data, models, EvaluationProtocol(seed=4)), {"explain": "row"}, thresholds)


def choices_of(stored):
    return Choices(stored.experiment, stored.view, stored.thresholds)


@pytest.fixture
def stored():
    return json.loads((FOLDER / "links.json").read_text())


def test_a_link_opens_whole(stored):
    assert choices_of(links.decode(stored["link"])) == choices_on(Generated("xor", {"rows": 90}))


def test_a_sealed_address_opens_with_its_file(stored):
    sealed = links.decode(stored["sealed"]).sealed
    assert choices_of(links.unseal(sealed, links.seal_key(TABLE))) == choices_on(UPLOAD)


def test_a_share_opens_whole(stored, tmp_path):
    shutil.copy(FOLDER / "shares.db", tmp_path / "shares.db")
    share, _ = store().open(stored["token"])
    assert choices_of(share) == choices_on(UPLOAD)
    assert list(share.files.values()) == [TABLE]
    assert share.snapshot.summary.verdict.details == stored["details"]
