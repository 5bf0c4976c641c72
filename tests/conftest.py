import os
import re
from pathlib import Path

import pytest
from serving import CHROMIUM, ROOT, chromium


@pytest.fixture(scope="session")
def reference():
    if not (folder := os.environ.get("CLFLAB_REFERENCE_DATA")):
        pytest.skip("third-party data is not in the repository; set CLFLAB_REFERENCE_DATA to its folder")
    return Path(folder)


@pytest.fixture(scope="session")
def postgres():
    if not (url := os.environ.get("CLFLAB_TEST_POSTGRES")):
        pytest.skip("set CLFLAB_TEST_POSTGRES to the URL of a PostgreSQL server that tests may write to")
    return url


@pytest.fixture
def postgres_url(postgres):
    """A new, empty database."""
    import sqlalchemy as sql

    name = f"test_{os.urandom(6).hex()}"
    engine = sql.create_engine(postgres, isolation_level="AUTOCOMMIT", poolclass=sql.NullPool)
    with engine.connect() as connection:
        connection.exec_driver_sql(f"CREATE DATABASE {name}")
        yield engine.url.set(database=name).render_as_string(hide_password=False)
        connection.exec_driver_sql(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture(autouse=True)
def own_store(tmp_path, monkeypatch):
    monkeypatch.setenv("CLFLAB_DATABASE_URL", f"sqlite:///{tmp_path / 'shares.db'}")


@pytest.fixture(scope="session")
def manual():
    def blocks(page, language):
        return re.findall(rf"(?ms)^```{language}\n(.*?)^```", (ROOT / "docs" / page).read_text())

    return blocks


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM:
        pytest.skip("there is no chromium on the PATH")
    pytest.importorskip("playwright")
    with chromium() as launched:
        yield launched


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CLFLAB_NO_SKIPS"):
        report.outcome, report.longrepr = "failed", f"A skip is a failure here: {report.longrepr}"
    return report
