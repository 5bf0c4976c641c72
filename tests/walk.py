"""A seeded random walk over the dashboard's real controls and pages, which checks every step.

python tests/walk.py STEPS SEED... takes longer walks than the tests do.
"""

import contextlib
import io
import random
import sys
import tempfile
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent))

import msgspec
import numpy as np
import pytest
from dashboard import experiment_on, faults, go, labelled, open_page, plain, refusals, upload, visit_of, words
from tables import csv, customers

from clflab.app.choices import data_id
from clflab.app.navigation import WORKING_PAGES
from clflab.app.session import Session
from clflab.app.sidebar.scoring_form import SWITCHES
from clflab.app.sidebar.split_form import CHOSEN_BY_AUDIT
from clflab.core import InputError, compare, generated_frame, sample_frame
from clflab.core.evaluation.metrics import METRICS
from clflab.core.experiment import Generated, Sample, Upload, fingerprint

MODELS = ["logistic", "lda", "knn", "svm", "baseline"]  # the quick ones
BUILT_IN = ["sample iris", "generated moons"]


def _table(rows, seed):
    extra = {"shop": np.arange(rows) % 12, "id": np.arange(rows), "day": np.arange(rows)[::-1] // 3}
    return customers(rows, seed).assign(**extra)


def _visits():
    """Six visits of each of 30 patients, which the audit keeps together unasked."""
    patients = customers(30, seed=4).assign(patient=[f"P{number}" for number in range(30)])
    visits = patients.loc[patients.index.repeat(6)]
    return visits.assign(change=visits["change"] + np.random.default_rng(0).normal(0, 0.3, 180).round(2))


TABLES = {
    "patients.csv": csv(_visits()),
    "first.csv": csv(_table(120, 0)),
    "second.csv": csv(_table(90, 1).drop(columns="visits"), sep=";"),
}
TEST_FILES = {"later.csv": csv(_table(60, 2))}

SPLIT = {"kind", "group", "time", "undo"}
COLUMNS = {"target", "types", "positive", "group", "time"}
DATA = SPLIT | COLUMNS | {"source", "test", "reading"}
# The only fields of the experiment that each control may change.
REACH = {
    "Upload a table": DATA,
    "Data": DATA,
    "Target": {"target", "positive"},
    "Positive class": {"positive"},
    "Rank by": {"metric"},
    "Split": SPLIT,
    "Group column": SPLIT,
    "Time column": SPLIT,
    "Separate test file": SPLIT | {"test"},
    "Remove": SPLIT | {"test"},
    "Share held out": {"holdout"},
    "Folds": {"folds"},
    "Repeats": {"repeats"},
    "Seed": {"seed"},
    "Models": {"models"},
    "Neighbours k": {"models"},
    "Add this model again": {"models"},
    "Rows": {"source", "positive"},
    "Decimal mark": {"reading"},
    "Dates": {"reading"},
    "Encoding": {"reading"} | COLUMNS,  # these follow a column whose name is now spelt otherwise
    "Treat rows as independent": {"undo"},
    "Use anyway": {"types"},
    "Restore the audit's own choices": {"types", "undo"},
} | {label: {name} for name, (label, _) in SWITCHES.items()}
NUMBERS = {
    "Folds": [2, 3, 5],
    "Repeats": [None, 1, 2],
    "Seed": [0, 1, 2],
    "Neighbours k": [None, 3, 7],
    "Rows": [80, 120],
    "Share held out": [0.2, 0.4],
    "Cost of a miss": [2.0, 9.0],
    "Cost of a false alarm": [1.0, 3.0],
}
PAGE_CONTROLS = {
    "Model to adjust",
    "Model",
    "Choose the threshold by",
    "Show every score",
    "Column",
    *NUMBERS,
}
# Controls that interact, or that are seldom on screen, are used more often.
WEIGHTS = dict.fromkeys(["Split", "Separate test file", "Data", "Decimal mark", "Dates", "Encoding"], 4)
WEIGHTS |= dict.fromkeys(["Group column", "Time column", "Remove", "Choose the threshold by"], 10)


def fields(experiment):
    parts = (experiment.data, experiment.protocol, experiment.protocol.split)
    flat = {name: value for part in parts for name, value in msgspec.structs.asdict(part).items()}
    del flat["split"]
    return flat | {"models": experiment.models}


class Walk:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.page = "compare"
        self.app = open_page(self.page, Session(experiment_on(Sample("iris"), MODELS[:3])))
        upload(self.app, "first.csv", TABLES["first.csv"])
        self.trail = []
        self.checked = set()

    @property
    def visit(self):
        return visit_of(self.app)

    def step(self):
        moves = [self.use_a_control, self.move, self.undo, self.reload]
        self.random.choices(moves, weights=[14, 4, 2, 1])[0]()
        assert faults(self.app) == []
        self.check_controls()
        if (key := fingerprint(self.visit.experiment)) not in self.checked:
            self.checked.add(key)
            self.check_numbers()

    def move(self):
        before = self.visit.choices
        self.page = self.random.choice([*WORKING_PAGES, "training"])
        self.trail.append(self.page)
        go(self.app, self.page)
        assert self.visit.choices == before
        if sections := self.visit.controls.sections.get(self.page):
            self.visit.view[self.page] = self.random.choice(sections[:3])
            self.app.run()

    def undo(self):
        """A change and its Undo leave everything as it was."""
        before, steps = self.visit.choices, list(self.visit.history)
        self.use_a_control()
        if self.visit.history != steps:
            self.trail.append("Undo")
            labelled(self.app.button, "Undo").click().run()
            assert (self.visit.experiment, self.visit.thresholds) == (before.experiment, before.thresholds)

    def reload(self):
        self.trail.append("reload")
        before = self.visit.choices
        data = before.experiment.data
        self.app = open_page(self.page, query=self.app.query_params)
        if isinstance(data.source, Upload):
            upload(self.app, data.source.name, TABLES[data.source.name])
        if data.test:
            upload(self.app, data.test.name, TEST_FILES[data.test.name], "Separate test file")
        assert self.visit.choices == before

    def use_a_control(self):
        app = self.app
        kinds = (
            app.selectbox,
            app.pills,
            app.toggle,
            app.number_input,
            app.slider,
            app.file_uploader,
            app.button,
        )
        known = REACH.keys() | PAGE_CONTROLS
        usable = [
            widget for kind in kinds for widget in kind if widget.label in known and not widget.disabled
        ]
        (widget,) = self.random.choices(usable, [WEIGHTS.get(widget.label, 1) for widget in usable])
        before, task = self.visit.choices, self.visit.task
        self.trail.append((widget.label, self._operate(widget)))
        app.run()
        after = self.visit.choices
        was, now = fields(before.experiment), fields(after.experiment)
        assert {name for name in was if was[name] != now[name]} <= REACH.get(widget.label, set())
        if widget.label in REACH and self.visit.task.data_id == task.data_id:
            assert after.view == before.view
            if self.visit.task != task:
                assert after.thresholds == {}
            elif was["models"] == now["models"] and widget.label != SWITCHES["calibrate"][0]:
                assert after.thresholds == before.thresholds

    def _operate(self, widget):
        """Returns the value that was given."""
        if widget.type == "button":
            widget.click()
            return None
        if widget.type == "file_uploader":
            name, contents = self.random.choice(
                list((TABLES if "table" in widget.label else TEST_FILES).items())
            )
            widget.upload(name, contents)
            return name
        if widget.type == "toggle":
            value = not widget.value
        elif widget.label == "Models":
            value = sorted(set(widget.value) ^ {self.random.choice([*MODELS, *widget.value])})
        elif widget.label == "Data":
            own = [key for key in self.visit.shelf if key[len("upload ") :] in self.visit.files]
            value = self.random.choice([*own, *BUILT_IN])
        elif widget.type == "selectbox":
            widget.select_index(index := self.random.randrange(len(widget.options)))
            return widget.options[index]
        else:
            value = self.random.choice(NUMBERS[widget.label])
        widget.set_value(value)
        return value

    def keywords_on_screen(self):
        """What someone who read only the sidebar would ask `compare` for."""
        sidebar = self.app.sidebar
        kinds = (sidebar.selectbox, sidebar.pills, sidebar.toggle, sidebar.number_input, sidebar.slider)
        shown = {widget.label: widget.value for kind in kinds for widget in kind}
        labels = {
            "target": "Target",
            "positive": "Positive class",
            "metric": "Rank by",
            "split": "Split",
            "group": "Group column",
            "time": "Time column",
            "holdout": "Share held out",
            "folds": "Folds",
            "repeats": "Repeats",
            "seed": "Seed",
        } | {name: label for name, (label, _) in SWITCHES.items()}
        keywords = {
            name: shown[label] for name, label in labels.items() if shown.get(label) not in (None, "")
        }
        text = plain(" ".join(line.value for line in (*sidebar.markdown, *sidebar.caption)))
        if CHOSEN_BY_AUDIT in text:
            keywords = {name: value for name, value in keywords.items() if name not in ("group", "time")}
            keywords["split"] = "holdout" if "holdout" in keywords else None
        for name, contents in TEST_FILES.items():
            if name in text:
                keywords["test"] = contents
        return shown, keywords

    def check_controls(self):
        shown, keywords = self.keywords_on_screen()
        experiment = self.visit.experiment
        assert shown["Data"] == data_id(experiment.data.source)
        assert sorted(shown["Models"]) == sorted(experiment.configs)
        assert ("test" in keywords) == bool(experiment.data.test)
        in_effect = fields(experiment)
        for name in ("target", "positive", "metric", "group", "time"):  # these may be left to a guess
            assert in_effect[name] is None or keywords.get(name) == in_effect[name]
        for name in keywords.keys() & {"holdout", "folds", "repeats", "seed", *SWITCHES}:
            assert keywords[name] == in_effect[name]
        assert [box.value for box in self.app.file_uploader if box.value] == []

    def check_numbers(self):
        experiment = self.visit.experiment
        go(self.app, "compare")
        if self.app.error and not self.app.dataframe:
            with pytest.raises(InputError) as refusal:
                self.by_python()
            assert str(refusal.value) in " ".join(refusals(self.app))
        else:
            expected = self.by_python()
            board = self.app.dataframe[0].value
            metric = expected.summary.metric
            assert list(board.index) == list(expected.leaderboard["model"]), experiment
            scores = pytest.approx(list(expected.leaderboard[metric]), abs=1e-9, nan_ok=True)
            assert list(board[METRICS[metric].name]) == scores
            assert expected.summary.split in words(self.app)
            shown = self.keywords_on_screen()[0]
            assert ("time order" in expected.summary.split) == ("Time column" in shown)
            assert ("keeping" in expected.summary.split) == ("Group column" in shown)
            assert list(by_script(experiment, self.visit.files).leaderboard[metric]) == scores
        go(self.app, self.page)

    def by_python(self):
        experiment = self.visit.experiment
        data, source = experiment.data, experiment.data.source
        if isinstance(source, Upload):
            table = TABLES[source.name]
        elif isinstance(source, Generated):
            table = generated_frame(source.name, source.params)
        else:
            table = sample_frame(source.name)
        return compare(
            table,
            models=[config.id for config in experiment.models],
            params={key: config.params for key, config in experiment.configs.items()},
            types=data.types,
            undo=data.undo,
            reading=msgspec.to_builtins(data.reading),
            **self.keywords_on_screen()[1],
        )


def by_script(experiment, files):
    """Runs the script that the Export page shows, in a folder with the files."""
    app = open_page("export", Session(experiment, files=dict(files)), export="files")
    names = {}
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        for file in (experiment.data.source, experiment.data.test):
            if isinstance(file, Upload):
                Path(file.name).write_bytes(files[file.sha256])
        with contextlib.redirect_stdout(io.StringIO()):
            exec(app.code[0].value, names)
    return names["result"]


def walk(seed, steps):
    walker = Walk(seed)
    try:
        for _ in range(steps):
            walker.step()
    except Exception as error:
        error.add_note(f"Seed {seed}, after {walker.trail}")
        raise
    return walker


if __name__ == "__main__":
    steps, *seeds = map(int, sys.argv[1:])
    for seed in seeds:
        done = walk(seed, steps)
        used = Counter(step[0] for step in done.trail if isinstance(step, tuple))
        print(f"seed {seed}: {len(done.checked)} experiments, {len(used)} controls", flush=True)
