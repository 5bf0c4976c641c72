import numpy as np
import pytest
from sklearn.linear_model import Perceptron
from sklearn.svm import SVC
from studies import dataset_of, numbers_in, plane_of, study_of

from clflab.core.experiment import Generated, Sample
from clflab.core.lessons import perceptron
from clflab.core.lessons.mistakes import shrinking_margin
from clflab.core.lessons.walk import gram_corner, same_updates, walk
from clflab.core.lessons.wording import perceptron as words


@pytest.fixture(scope="module")
def book():
    return plane_of(Sample("three_points"), scale=False)


@pytest.mark.parametrize("dual", [False, True])
def test_both_forms_make_li_hangs_updates(book, dual):
    run = walk(book, "first", 1.0, dual)
    assert run.table()["line"].tolist() == [1, 3, 3, 3, 1, 3, 3]
    assert run.update(5).before.tolist() == [0, 0, -2]
    assert run.update(7).after.tolist() == [1, 1, -3]
    assert [run.update(step).errors for step in (1, 4, 7)] == [1, 2, 0]


def test_the_dual_form_has_li_hangs_alphas_and_gram_matrix(book):
    dual = walk(book, "first", 1.0, dual=True)
    assert dual.final_alpha()["alpha"].tolist() == [2, 0, 5]
    assert gram_corner(book)["value"].tolist() == [18, 21, 6, 21, 25, 7, 6, 7, 2]
    formulas = words.dual_steps(dual, dual, dual.update(7)).formulas
    assert r"\alpha_{3} &\leftarrow 4 + 1 = 5" in formulas[1].tex
    assert "2(3, 3) - 5(1, 1)" in formulas[2].tex


def test_the_formula_holds_the_numbers_of_the_update_shown(book):
    run = walk(book, "first", 1.0)
    wrong, moved = words.steps(run, run.update(2)).formulas
    assert r"(-1) \cdot 7 \le 0" in wrong.tex
    assert r"(3, 3) \\ &\quad + 1 \cdot (-1)(1, 1) \\ &= (2, 2)" in moved.tex


@pytest.mark.parametrize("seed", range(6))
def test_primal_and_dual_run_to_the_same_end_as_scikit_learn(seed):
    plane = plane_of(Generated("separable", {"margin": 0.005, "seed": seed}), hold_out=False)
    primal, dual = (walk(plane, "cyclic", 0.5, dual) for dual in (False, True))
    train = plane.study.train
    oracle = Perceptron(eta0=0.5, shuffle=False, tol=None, max_iter=primal.epochs).fit(train.X.dense, train.y)
    assert primal.weights[-1] == pytest.approx([*oracle.coef_[0], *oracle.intercept_])
    assert primal.converged
    assert same_updates(primal, dual)
    assert dual.alpha[-1].sum() == 0.5 * primal.updates
    last = primal.update(primal.updates)
    assert last.y * last.score <= 0
    for explanation in (words.steps(primal, last), words.dual_steps(primal, dual, dual.update(1))):
        assert f"stops after {primal.updates} update" in explanation.sentence


def test_a_walk_that_was_stopped_says_so():
    run = walk(plane_of(Generated("xor", {"rows": 40}), hold_out=False), "cyclic", 1.0)
    assert f"stopped, after {run.updates:,} updates" in words.steps(run, run.update(1)).sentence
    late = run.update(run.updates // 2)
    assert late.after - late.before == pytest.approx(late.y * np.append(late.x, 1))
    assert late.y * late.score <= 1e-9


def test_the_margin_of_li_hangs_points_is_the_books(book):
    lines = perceptron.many_lines(book)
    assert lines.weights == pytest.approx([0.5, 0.5, -2], abs=1e-4)
    assert "2.83 in the columns' own units" in words.many_lines(lines, book.study).sentence
    scaled = plane_of(Sample("three_points"))
    assert (
        "2.66 in standard deviations"
        in words.many_lines(perceptron.many_lines(scaled), scaled.study).sentence
    )


@pytest.mark.parametrize(("name", "C"), [("separable", 1e6), ("gaussians", 1)])
def test_the_widest_line_is_scikit_learns(name, C):
    plane = plane_of(Generated(name, {"rows": 80}), hold_out=False)
    lines = perceptron.many_lines(plane)
    oracle = SVC(kernel="linear", C=C, tol=1e-8).fit(plane.study.train.X.dense, plane.study.train.y)
    assert lines.margin == pytest.approx(2 / np.linalg.norm(oracle.coef_), rel=1e-2)
    assert lines.typical_band < lines.margin
    assert perceptron.separability(dataset_of(Generated(name, {"rows": 80}))).separable == (C > 1)


@pytest.mark.parametrize("seed", range(8))
def test_the_pocket_keeps_the_best_of_the_perceptrons_walk(seed):
    table = perceptron.variants(study_of(Generated("flipped", {"seed": seed})), 100)
    errors = table.pivot_table("training", "step", "model")
    assert errors["pocket"].tolist() == errors["perceptron"].cummin().clip(upper=0.5).tolist()
    late = errors["perceptron"].iloc[50:]
    expected = [late.min(), late.max(), errors["perceptron"].min(), errors["averaged_perceptron"].iloc[-1]]
    assert numbers_in(words.variants(table).sentence) == pytest.approx(expected, abs=5e-4)


def test_only_curved_kernels_learn_xor():
    drawn = perceptron.kernels(plane_of(Generated("xor")), 50).boundaries
    assert drawn["linear"].accuracy < 0.8
    assert min(drawn["polynomial"].accuracy, drawn["rbf"].accuracy) > 0.95


def test_mistakes_stay_under_novikoffs_bound_as_the_margin_shrinks():
    bound, most, median = (
        part["y"].to_numpy() for _, part in shrinking_margin(0).groupby("series", sort=False)
    )
    assert (median <= most).all()
    assert (most <= bound).all()
    assert bound[-1] > 100 * bound[0]
