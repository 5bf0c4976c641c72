"""A link opens what its maker saw, and shared rows last only as long as their link."""

import os
import zlib
from base64 import urlsafe_b64decode
from datetime import timedelta
from urllib.parse import parse_qsl, urlsplit

import pytest
import streamlit as st
from dashboard import (
    choose,
    click,
    experiment_on,
    go,
    labelled,
    open_page,
    refusals,
    shown,
    upload,
    uploaded,
    visit_of,
    words,
)
from tables import csv, customers

from clflab.app.session import Session
from clflab.app.sharing import links
from clflab.app.sharing.store import store
from clflab.core import InputError
from clflab.core.data.sources import describe_upload
from clflab.core.diagnostics.thresholds import Goal
from clflab.core.experiment import Sample

MODELS = ["logistic", "knn"]
TABLE = csv(customers().rename(columns={"spend": "salary"}).replace("stays", "Annabel"))


def worked_on():
    """A visit with a choice of every kind about an upload."""
    app = open_page(
        "data", uploaded(TABLE, "payroll.csv", MODELS, types={"visits": "ignore"}), data="classes"
    )
    choose(app, "Positive class", "Annabel")
    choose(app, "Column", "change")
    choose(app, "Column", "salary")
    visit_of(app).thresholds["knn"] = Goal("manual", 0.2)
    return app.run()


def readable(query):
    return zlib.decompress(urlsafe_b64decode(query["x"].partition(".")[2] + "==")).decode()


def followed(link):
    parts = urlsplit(link)
    return open_page(parts.path.strip("/") or "compare", query=dict(parse_qsl(parts.query)))


def share(maker, with_data=True):
    go(maker, "export")
    labelled(maker.checkbox, "Include the data, so that the recipient can carry on").set_value(
        with_data
    ).run()
    return click(maker, "Share").code[0].value


def test_after_a_reload_the_same_file_brings_every_choice_back():
    before = worked_on()
    app = open_page("data", query=before.query_params)
    assert "Choose the same file again" in words(app)
    assert not app.dataframe
    assert app.query_params == before.query_params
    upload(app, "payroll.csv", TABLE)
    assert visit_of(app).choices == visit_of(before).choices


def test_after_a_reload_a_test_file_is_asked_for_by_name():
    later = csv(customers(60, 1).rename(columns={"spend": "salary"}).replace("stays", "Annabel"))
    before = upload(worked_on(), "later.csv", later, "Separate test file")
    app = upload(open_page("data", query=before.query_params), "payroll.csv", TABLE)
    assert "The test file “later.csv” is not here" in words(app)
    upload(app, "later.csv", later, "Separate test file")
    assert visit_of(app).choices == visit_of(before).choices


def test_another_file_gets_none_of_them_and_the_right_one_still_does():
    before = worked_on()
    app = upload(open_page("data", query=before.query_params), "payroll.csv", TABLE + b"\n")
    assert "not the file that the address was made with" in words(app)
    assert shown(app, "Positive class") == "leaves"
    upload(app, "payroll.csv", TABLE)
    assert visit_of(app).choices == visit_of(before).choices


def test_an_address_gives_no_name_away_during_an_upload_or_after_it():
    app = worked_on()
    sha256 = describe_upload("", TABLE).sha256
    sealed = links.decode(app.query_params["x"]).sealed
    assert links.unseal(sealed, bytes.fromhex(sha256)) is None  # a shared result holds this hash
    texts = [readable(app.query_params), sealed.decode("latin-1")]
    texts.append(readable(choose(app, "Data", "sample iris").query_params))
    secrets = ["salary", "Annabel", "visits", "payroll", sha256]
    assert [secret for secret in secrets if secret in " ".join(texts)] == []


def test_a_link_opens_the_page_that_was_being_shown():
    maker = open_page("diagnostics", Session(experiment_on(Sample("iris"), MODELS)), diagnostics="threshold")
    visit_of(maker).thresholds["knn"] = Goal("f1")
    link = go(maker, "export").code[0].value
    assert link.startswith("/diagnostics?x=")
    assert visit_of(followed(link)).choices == visit_of(maker).choices


@pytest.mark.parametrize("base", ["", "ml-training", "data", "export", "a/b"])
@pytest.mark.parametrize("page", ["", "/export"])
def test_a_link_keeps_the_servers_base_path(base, page, monkeypatch):
    app = open_page("export", Session(experiment_on(Sample("iris"), MODELS)))
    root = f"http://big-data/{base}".rstrip("/")
    app.context = {"url": root + page}
    monkeypatch.setattr(st, "get_option", {"server.baseUrlPath": base}.get)
    assert app.run().code[0].value.startswith(f"{root}/?x=")


def test_a_recipients_changes_survive_a_reload():
    maker = worked_on()
    reader = followed(share(maker))
    assert visit_of(reader).choices == visit_of(maker).choices
    assert list(reader.query_params) == ["s"]
    choose(reader, "Positive class", "leaves")
    assert visit_of(open_page("data", query=reader.query_params)).choices == visit_of(reader).choices


def test_a_link_that_the_store_cannot_open_is_tried_again(monkeypatch, tmp_path):
    link, working = share(worked_on()), os.environ["CLFLAB_DATABASE_URL"]
    monkeypatch.setenv("CLFLAB_DATABASE_URL", f"sqlite:///{tmp_path}")  # a folder is no database
    reader = followed(link)
    assert words(reader) == refusals(reader)[0]
    assert "cannot be reached" in words(reader)
    monkeypatch.setenv("CLFLAB_DATABASE_URL", working)
    assert "200 rows" in words(open_page("data", query=reader.query_params))


def revoked(maker):
    store().revoke(visit_of(maker).made_links[0].revoke_key)


@pytest.mark.parametrize("page", ["data", "export"])
def test_an_open_tab_loses_revoked_rows_at_its_next_click(page):
    maker = worked_on()
    reader = followed(share(maker))
    choose(reader, "Positive class", "leaves")
    revoked(maker)
    reader.query_params.clear()  # as the browser does on the way to another page
    go(reader, page)
    assert words(reader) == refusals(reader)[0]
    assert "revoked" in words(reader)
    assert not reader.dataframe
    visit = visit_of(reader)
    assert (visit.files, visit.history, visit.shelf, visit.visitor.kept) == ({}, [], {}, {})
    assert "revoked" in words(open_page(page, query=reader.query_params))


def test_an_open_tab_loses_expired_rows():
    stored, _ = store().open(share(worked_on()).rpartition("=")[2])
    receipt = store().add(stored, timedelta(days=1))
    reader = open_page("data", query={"s": receipt.token})
    assert "200 rows" in words(reader)
    with store()._transaction(writing=True) as connection:
        connection.exec_driver_sql("UPDATE clflab_shares SET expires = 1")
    assert "expired on" in words(reader.run())
    assert visit_of(reader).files == {}


def test_revoked_rows_cannot_be_reached_from_other_data():
    maker = worked_on()
    reader = choose(followed(share(maker)), "Data", "sample iris")
    revoked(maker)
    reader.run()
    assert "payroll.csv" not in labelled(reader.selectbox, "Data").options
    assert labelled(reader.button, "Undo").disabled
    assert visit_of(reader).files == {}


def test_a_download_that_was_offered_before_a_revoke_is_refused(monkeypatch):
    maker = worked_on()
    reader, offered = followed(share(maker)), {}
    monkeypatch.setattr(st, "download_button", lambda label, make, *_, **__: offered.update({label: make}))
    visit_of(reader).view["export"] = "files"
    go(reader, "export")
    assert b"Annabel" in offered["Held-out predictions (CSV)"]()
    revoked(maker)
    for make in offered.values():
        with pytest.raises(InputError, match="revoked"):
            make()


def test_a_recipients_link_to_the_rows_dies_with_the_one_that_lent_them():
    maker = worked_on()
    reader = go(choose(followed(share(maker)), "Positive class", "leaves"), "export")
    reader.checkbox[0].check().run()
    assert "Share" not in [button.label for button in reader.button]
    link = reader.code[0].value
    assert shown(followed(link), "Positive class") == "leaves"
    revoked(maker)
    assert "revoked" in words(followed(link))


def test_a_revoked_links_card_says_so():
    maker = worked_on()
    share(maker, with_data=False)
    labelled(maker.text_input, "Revoke key").set_value(maker.code[1].value)
    click(maker, "Revoke this link")
    assert "no longer opens" in words(maker)
    assert not maker.code


def test_a_shared_result_shows_the_settings_that_it_promises():
    maker = worked_on()
    choose(maker, "Model to adjust", "knn")
    labelled(maker.number_input, "Neighbours k").set_value(3).run()
    labelled(maker.number_input, "Seed").set_value(7).run()
    said = words(followed(share(maker, with_data=False)))
    assert all(setting in said for setting in ("Seed: 7", "Neighbours k: 3", "Standardise numbers: yes"))
