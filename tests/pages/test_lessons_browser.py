"""The teaching pages in Chromium, at a projector's size."""

import pytest
from serving import Visit, server

from clflab.app.lessons.gallery import LESSONS

WIDTH, HEIGHT = 1366, 768
ON_THE_WALL = (
    ".st-key-slide_sentence",
    ".st-key-slide_controls",
    ".st-key-slide_formulas .katex-html .base",
    ".st-key-slide [data-testid=stVegaLiteChart], .st-key-slide svg[role=img]",
)


@pytest.fixture(scope="module")
def site():
    with server() as running:
        yield running


@pytest.fixture
def teacher(site, browser):
    visit = Visit(browser, f"{site.url}/playground?lesson=playground", WIDTH, HEIGHT)
    yield visit
    visit.page.context.close()
    assert visit.errors == []
    assert [url for url in visit.requests if url.startswith("http") and not url.startswith(site.url)] == []


def test_each_lesson_fits_the_wall_and_leads_to_the_next(teacher):
    page = teacher.page
    for lesson in [*list(LESSONS.values())[1:], None]:
        for selector in ON_THE_WALL:
            page.locator(selector).first.wait_for()
            for part in page.locator(selector).all():
                box = part.bounding_box()
                assert box["y"] + box["height"] <= HEIGHT, (page.url, selector)
                assert box["x"] + box["width"] <= WIDTH, (page.url, selector)
        assert page.locator(".katex-error").count() == 0
        assert (
            page.locator(".st-key-slide_sentence p").evaluate("p => parseFloat(getComputedStyle(p).fontSize)")
            > 20
        )
        if lesson:
            said = teacher.lead
            teacher.click(f"Next: {lesson.title}", "link")
            assert teacher.lead != said


def test_points_are_added_dragged_and_removed_and_nothing_else_moves(teacher):
    page = teacher.page

    def places():
        return [point.get_attribute("transform") for point in page.locator(".point").all()]

    def boundary():
        return page.locator(".boundary").nth(1).get_attribute("d")

    teacher.choose("Positive class", "A")
    first = places()
    plot = page.locator(".plot").bounding_box()
    corner = (plot["x"] + plot["width"] - 12, plot["y"] + plot["height"] - 12)
    other_corner = (plot["x"] + 12, plot["y"] + 12)
    page.mouse.click(*corner)
    teacher.settle()
    assert "all 41 points" in teacher.lead
    assert places()[:-1] == first

    line = boundary()
    page.mouse.down()
    page.mouse.move(*other_corner, steps=4)
    teacher.settle()
    assert boundary() != line  # before the point is let go
    page.mouse.up()
    teacher.settle()
    dragged = places()
    assert dragged[:-1] == first
    assert page.get_by_role("combobox", name="Positive class").input_value() == "A"
    teacher.open(page.url)
    assert places() == dragged

    page.mouse.click(*other_corner)
    teacher.settle()
    assert places() == first
    teacher.click("Undo")
    assert places() == dragged
