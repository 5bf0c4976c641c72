import base64
import json
import os
import shutil
import subprocess
import sys
import time
import zlib
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import timedelta

import msgspec
import pytest
from dashboard import open_page, words
from serving import ROOT
from tables import csv, customers

from clflab.app import links
from clflab.app.store import Share, Store
from clflab.core import InputError, compare
from clflab.core.experiment import Data, Entry, Experiment, Generated, Protocol, Upload
from clflab.core.export.snapshot import Snapshot

DAY = timedelta(days=1)
FORMAT_1 = ROOT / "tests/fixtures/format_1"


@pytest.fixture(params=["sqlite", "postgresql"])
def url(request):
    return (
        os.environ["CLFLAB_DATABASE_URL"]
        if request.param == "sqlite"
        else request.getfixturevalue("postgres_url")
    )


@pytest.fixture(scope="module")
def share():
    return Share(Snapshot.of(compare(csv(customers()), models=["lda", "knn"])))


def test_a_share_opens_until_its_maker_revokes_it(url, share):
    receipt, other = Store(url, 10**6).add(share, DAY), Store(url, 10**6)
    assert other.open(receipt.token)[0] == share
    with pytest.raises(InputError, match="No live link"):
        other.revoke(receipt.token)  # all that a reader has
    other.revoke(receipt.key)
    with pytest.raises(InputError, match="revoked"):
        other.open(receipt.token)


def test_an_expired_share_names_its_date(url, share):
    store = Store(url, 10**6)
    receipt = store.add(share, -DAY)
    with pytest.raises(InputError, match=f"expired on {receipt.expires:%d %B %Y}"):
        store.open(receipt.token)


def test_a_full_store_refuses_even_racing_shares_and_keeps_the_old(url, share):
    store, large = Store(url, 350_000), Share(share.snapshot, files={"": os.urandom(100_000)})

    def add(_):
        with suppress(InputError):
            return store.add(large, DAY)

    with ThreadPoolExecutor(8) as pool:
        receipts = list(filter(None, pool.map(add, range(8))))
    assert [store.open(receipt.token)[0] for receipt in receipts] == [large] * 3


WRITER = """
import os, sys, datetime
from clflab.app.store import Share, Store
store = Store(sys.argv[1], 10**9)
share = Share(store.open(sys.argv[2])[0].snapshot, files={"": b"row " * 500_000 + os.urandom(10**6)})
while True:
    print(store.add(share, datetime.timedelta(1)).token, flush=True)
"""


def test_a_writer_killed_in_mid_share_loses_no_earlier_share(url, share):
    store = Store(url, 10**9)
    tokens = [store.add(share, DAY).token]
    for delay in (0.035, 0.05):
        with subprocess.Popen(
            [sys.executable, "-c", WRITER, url, tokens[0]], cwd=ROOT, stdout=-1, text=True
        ) as writer:
            tokens.append(writer.stdout.readline().strip())
            time.sleep(delay)
            writer.kill()
            tokens += writer.stdout.read().split()
    tokens.append(store.add(share, DAY).token)
    assert [store.open(token)[0].snapshot for token in tokens] == [share.snapshot] * len(tokens)


def test_results_only_hold_no_cell_of_the_table():
    frame = customers().assign(région=lambda rows: "secret " + rows["région"])
    frame.loc[:20, "région"] = frame["région"].str.upper()
    stored = msgspec.json.encode(Share(Snapshot.of(compare(csv(frame))))).decode().lower()
    assert "merged_labels" in stored
    assert not [cell for cell in ["secret", *map(str, frame["spend"])] if cell in stored]


def packed(plain):
    return "1." + base64.urlsafe_b64encode(zlib.compress(json.dumps(plain).encode())).decode()


def test_a_link_holds_the_whole_experiment():
    experiment = Experiment(Data(Generated("xor", {"rows": 90})), (Entry("knn", {"k": 3}),), Protocol(seed=4))
    assert links.decode(links.encode(experiment, {"delta": 0.1})) == links.Link(experiment, {"delta": 0.1})


def test_an_address_never_names_anything_in_an_upload():
    experiment = Experiment(Data(Upload("pay.csv", "ab"), target="fired"), protocol=Protocol(positive="Ann"))
    assert links.decode(links.encode(experiment, {"column": "pay"})) == links.Link(upload=True)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (links.encode(Experiment(), {})[:-9], "damaged"),
        ("nonsense", "damaged"),
        ("2.abcd", "newer"),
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
def test_a_bad_link_gets_a_sentence_and_a_working_page(text, cause):
    app = open_page("compare", query={"x": text})
    assert cause in words(app)
    assert not app.exception
    assert "Breast cancer" in words(app)


@pytest.mark.parametrize("kind", ["link", "results_only", "with_data"])
def test_links_and_shares_of_format_1_open_whole(kind, tmp_path):
    shutil.copy(FORMAT_1 / "shares.db", tmp_path / "shares.db")
    stored = json.loads((FORMAT_1 / "links.json").read_text())[kind]
    app = open_page("compare", query=stored["query"])
    assert not app.error
    board = app.dataframe[0].value["ROC AUC"]
    assert board.to_dict() == pytest.approx(stored["roc_auc"], abs=1e-6)
