"""The manual's examples, and installing outside the checkout."""

import os
import re
import shutil
import subprocess
import sys

import pandas as pd
import pytest
from serving import ROOT, Visit, server
from tables import csv, customers

from clflab.core import compare, load_model, refit
from clflab.core.models.registry import MODELS


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "customers.csv").write_bytes(csv(customers()))
    (tmp_path / "new.csv").write_bytes(csv(customers(12, seed=1).drop(columns="label")))
    return tmp_path


def test_python_examples_run(manual, folder, capsys):
    for block in [*manual("models-in-use.md", "python"), *manual("reference.md", "python")]:
        exec(block, {})
    assert "is a quantity" in capsys.readouterr().out
    assert load_model("model.json").threshold == 0.3


def test_the_example_model_can_be_compared_and_saved(manual, monkeypatch):
    monkeypatch.setitem(MODELS, "centroid", None)  # so that it is removed afterwards
    exec("\n".join(manual("architecture.md", "python")), {"__name__": __name__})
    result = compare(customers(), models=["centroid"], params={"centroid": {"pull": 0.1}})
    assert result.summary.verdict.beats_baseline
    assert load_model(refit(result).to_bytes()).name == "Nearest centroid"


def test_links_between_pages_of_the_manual_lead_somewhere():
    for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]:
        for path, anchor in re.findall(r"\]\(([^)#:]*)#?([\w-]*)\)", page.read_text()):
            text = (page.parent / path if path else page).read_text(errors="ignore")
            assert not anchor or anchor in [
                h.lower().replace(" ", "-") for h in re.findall(r"(?m)^#+ (.*)", text)
            ]


def test_a_wheel_and_a_git_url_install_and_work(manual, folder, browser):
    def run(*words, **options):
        subprocess.run(words, check=True, **options)

    source, uv = folder / "source", [sys.executable, "-m", "uv", "-q"]
    shutil.copytree(
        ROOT,
        source,
        ignore=shutil.ignore_patterns(".git", ".venv", "build", "*.egg-info", "__pycache__", ".*_cache"),
    )
    git = "git init -q && git add . && git -c user.name=test -c user.email=test@localhost commit -qm test"
    run("sh", "-c", git, cwd=source)
    run(*uv, "build", "--python", sys.executable, "--wheel", "--out-dir", folder, source)
    installed = []
    for name, package in (("wheel", next(folder.glob("*.whl"))), ("git", f"git+{source.as_uri()}")):
        run(*uv, "pip", "install", "--python", sys.executable, "--no-deps", "--target", name, package)
        installed.append({path.relative_to(folder / name) for path in (folder / name / "clflab").rglob("*")})
        assert not {"app", "core", "pages", "tests"} & set(os.listdir(name))
    assert installed[0] == installed[1]
    shutil.rmtree(source)

    paths = {"PYTHONPATH": str(folder / "wheel"), "PATH": f"{folder}/wheel/bin:{os.environ['PATH']}"}
    run("sh", "-ec", "".join(manual("reference.md", "sh")), env=os.environ | paths)
    assert len(pd.read_csv("scored.csv")) == 12
    with server([folder / "wheel/bin/clflab"], cwd=folder, **paths) as site:
        visit = Visit(browser, site.url)
        assert "rows of Subscribers" in visit.text
        assert "Deploy" not in visit.page.inner_text("header")  # so the package's own settings were found
        assert [url for url in visit.requests if not url.startswith(site.url)] == []
