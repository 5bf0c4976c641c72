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
from dashboard import open_page
from serving import ROOT
from tables import csv, customers

from clflab.app.sharing.store import Share, Store
from clflab.core import InputError, compare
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
from clflab.app.sharing.store import Share, Store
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


@pytest.mark.parametrize("kind", ["link", "results_only", "with_data"])
def test_links_and_shares_of_format_1_open_whole(kind, tmp_path):
    shutil.copy(FORMAT_1 / "shares.db", tmp_path / "shares.db")
    stored = json.loads((FORMAT_1 / "links.json").read_text())[kind]
    app = open_page("compare", query=stored["query"])
    assert not app.error
    board = app.dataframe[0].value["ROC AUC"]
    assert board.to_dict() == pytest.approx(stored["roc_auc"], abs=1e-6)
