import json
import os
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import timedelta

import msgspec
import pytest
from dashboard import open_page
from serving import ROOT
from tables import csv, customers

from clflab.app.sharing import store as storing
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


def with_data(share, size):
    return Share(share.snapshot, files={"": os.urandom(size)})


def test_a_full_store_refuses_even_racing_shares_and_keeps_the_old(url, share):
    store, large = Store(url, 1_050_000), with_data(share, 100_000)

    def add(visitor):
        with suppress(InputError):
            return store.add(large, DAY, f"192.0.2.{visitor}")

    with ThreadPoolExecutor(4) as pool:
        receipts = list(filter(None, pool.map(add, range(14))))
    assert [store.open(receipt.token)[0] for receipt in receipts] == [large] * 9
    assert store.check(store.add(share, DAY).token)  # room is kept for results alone


@pytest.mark.parametrize("addresses", [["192.0.2.1"] * 3, ["2001:db8::1", "2001:db8::2", "2001:db8::3"]])
def test_one_visitor_cannot_fill_the_store(url, share, addresses):
    store, large = Store(url, 1_100_000), with_data(share, 100_000)
    first, _ = (store.add(large, DAY, address) for address in addresses[:2])
    with pytest.raises(InputError, match="One visitor's links"):
        store.add(large, DAY, addresses[2])
    store.add(large, DAY, "192.0.2.2")
    store.revoke(first.key)
    store.add(large, DAY, addresses[2])


def test_a_large_share_comes_back_in_pieces(url, share, monkeypatch):
    monkeypatch.setattr(storing, "PIECE_BYTES", 30_000)
    large = Share(share.snapshot, files={"a": os.urandom(100_000), "b": b"row " * 100_000})
    store = Store(url, 10**7)
    assert store.open(store.add(large, DAY).token)[0] == large


def test_a_deleted_sqlite_file_is_made_again(share, tmp_path):
    old = storing.store().add(share, DAY)
    (tmp_path / "shares.db").unlink()
    with pytest.raises(InputError, match="revoked"):
        storing.store().open(old.token)
    assert storing.store().open(storing.store().add(share, DAY).token)[0] == share


def test_a_locked_store_says_so(url, share, monkeypatch):
    monkeypatch.setattr(storing, "LOCK_SECONDS", 0.1)
    store = Store(url, 10**6)
    with store._transaction(writing=True), pytest.raises(InputError, match="busy"):
        store.add(share, DAY)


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


@pytest.mark.parametrize("kind", ["link", "results_only", "with_data"])
def test_links_and_shares_of_format_1_open_whole(kind, tmp_path):
    shutil.copy(FORMAT_1 / "shares.db", tmp_path / "shares.db")
    stored = json.loads((FORMAT_1 / "links.json").read_text())[kind]
    app = open_page("compare", query=stored["query"])
    assert not app.error
    board = app.dataframe[0].value["ROC AUC"]
    assert board.to_dict() == pytest.approx(stored["roc_auc"], abs=1e-6)
