"""Files as people save them."""

import csv as dialects

import numpy as np
import pandas as pd
import pytest
from saved_files import read, same
from tables import codes, csv, customers, scores

from clflab.core import InputError, compare
from clflab.core.data.readers import records

WORDS = ["north", "a, b", 'say "hi"', "x;y", "two\nlines", "p|q", "None", "Málaga", "crème brûlée"]
CHINESE = ["青绿", "乌黑", "浅白", "稍蜷", "蜷缩", "硬挺"]


@pytest.mark.parametrize("seed", range(60))
def test_writing_in_any_dialect_and_reading_back_changes_nothing(seed):
    random = np.random.default_rng(seed)

    def pick(*options):
        return options[random.integers(len(options))]

    separator = pick(",", ";", "\t", "|", " ")
    encoding = pick("utf-8", "utf-8-sig", "utf-16", "cp1252", "gbk")
    rows = int(random.integers(40, 200))
    words = CHINESE if encoding == "gbk" else WORDS
    frame = pd.DataFrame(
        {
            "small": random.normal(0, 10.0 ** random.integers(-6, 2), rows),
            "money": random.normal(0, 5000, rows).round(2),
            "count": random.poisson(4, rows),
            "kind": random.choice(random.permutation(words)[:4], rows),
            "label": random.choice(["yes", "no"], rows),
        }
    )
    frame.loc[random.random(rows) < 0.1, "money"] = np.nan
    frame = frame[list(random.permutation(frame.columns))]
    ending = pick("\n", "\r\n")
    text = frame.to_csv(
        index=False,
        sep=separator,
        decimal=pick(".", ","),
        lineterminator=ending,
        na_rep=pick("NA", "?", "n/a", "NULL", "" if separator != " " else "NaN"),
        quoting=pick(dialects.QUOTE_MINIMAL, dialects.QUOTE_ALL),
    )
    text = pick("", f"Report{ending}{ending}", f"# exported{ending}") + text + pick("", ending * 2)
    expected = frame.assign(kind=frame["kind"].str.replace("\n", " "))
    expected = expected[[*expected.columns.drop("label"), "label"]]
    same(read(text.encode(encoding), encoding=encoding), expected)
    guessed = read(text.encode(encoding))
    if encoding == "cp1252":
        # One or two accented words are valid in several code pages, so a guess may respell a level.
        guessed, expected = (table.assign(kind=table["kind"].factorize()[0]) for table in (guessed, expected))
    same(guessed, expected)


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("cp1252", "München Köln Düsseldorf Gießen"),
        ("cp1252", "Hérault Isère Rhône Ardèche"),
        ("cp1252", "España León Córdoba Cádiz"),
        ("cp1250", "Łódź Kraków Gdańsk"),
        ("cp1251", "Москва Казань Пермь"),
        ("big5", "臺北 高雄 新竹"),
        ("cp932", "東京 大阪 はい"),
        ("cp949", "서울 부산 대구"),
    ],
)
def test_a_languages_own_code_page_is_recognised(encoding, words):
    frame = customers().rename(columns={"région": "place"}).assign(place=np.resize(words.split(), 200))
    same(read(frame.to_csv(index=False).encode(encoding)), frame)


@pytest.mark.parametrize("written", ["${:,.2f}", "{:,.2f} €", " {:.2f} ", "USD {:.2f}", "{:.6e}", "{:.2f}%"])
def test_numbers_as_people_write_them(written):
    frame = customers()
    same(read(csv(frame.assign(spend=frame["spend"].map(written.format)))), frame)


def test_headers_missing_repeated_and_blank():
    frame = customers()
    assert list(read(csv(frame, header=False), "column_5")) == [f"column_{n}" for n in range(1, 6)]
    assert list(read(csv(frame, header=["a", "a", "", "b", "label"]))) == [
        "a",
        "a_2",
        "column_3",
        "b",
        "label",
    ]
    same(read(b"X1,X2,X3,X4,Y\n" + csv(frame)), frame)


def test_a_ragged_row_is_set_aside_by_its_line():
    lines = csv(customers()).splitlines()
    lines[30], lines[70] = lines[30].partition(b",")[2], lines[70] + b",extra"
    result = compare(b"\n".join(lines), models=["lda"])
    assert "line 31 and 71" in result.summary.notices[0].text
    assert scores(result) == scores(compare(customers().drop([29, 69]), models=["lda"]))


def test_a_stray_word_or_infinity_is_a_missing_number():
    frame = customers().astype({"spend": object})
    frame.loc[[5, 9], "spend"] = ["call Bob", "inf"]
    assert list(np.flatnonzero(read(csv(frame))["spend"].isna())) == [5, 9]
    assert "stray_values" in codes(compare(csv(frame), models=["lda"]))


@pytest.mark.parametrize("written", ["{} kg", "{}°C", "'{}", '="{}"'])
def test_a_shared_unit_or_a_spreadsheets_guard_leaves_a_number(written):
    frame = customers()
    same(read(csv(frame.assign(spend=frame["spend"].map(written.format)))), frame)


def test_numbers_in_unknown_mixed_units_are_not_taken_for_one_scale():
    frame = customers().assign(weight=np.resize(["12k", "15k", "2k", "900"], 200))
    assert set(read(csv(frame))["weight"]) == set(frame["weight"])


def test_an_answer_and_its_initial_are_one_label_also_in_a_test_file():
    frame = customers().replace({"stays": "yes", "leaves": "no"})
    typed = frame.assign(label=frame["label"].mask(frame.index % 5 == 0, frame["label"].str[0].str.upper()))
    same(read(csv(typed)), frame)
    found, expected = (compare(frame[:120], test=table[120:], models=["lda"]) for table in (typed, frame))
    assert scores(found) == scores(expected)


def test_unseen_padding_makes_no_new_label():
    frame = customers()
    padded = frame["label"] + np.resize(["", "\0", "\u200b", "\xa0"], len(frame))
    same(read(frame.assign(label=padded).to_parquet()), frame)


def test_none_and_na_can_be_labels():
    frame = customers().replace({"stays": "None", "leaves": "NA"})
    assert list(compare(csv(frame), models=["lda"]).summary.data.classes) == ["NA", "None"]


def test_ambiguity_is_named_and_can_be_settled():
    frame = pd.DataFrame(
        {
            "amount": ["1,234", "12", "5,678", "7"] * 10,
            "day": ["01/02/2024", "03/04/2024"] * 20,
            "label": list("abba") * 10,
        }
    )
    with pytest.raises(InputError, match="decimal comma or a thousands comma"):
        read(csv(frame, sep="\t"))
    assert [read(csv(frame, sep="\t"), decimal=mark)["amount"][0] for mark in ("point", "comma")] == [
        1234,
        1.234,
    ]
    options = {"target": "label", "features": ["day"], "models": ["lda"]}
    with pytest.raises(InputError, match="day or the month first"):
        compare(csv(frame), **options)
    days = compare(csv(frame), reading={"dates": "day_first"}, **options).dataset.features.frame(
        np.arange(1)
    )["day"]
    assert days[0] == pd.Timestamp("2024-02-01")


@pytest.mark.parametrize(
    ("contents", "cause"),
    [
        (b"", "empty"),
        (b"a,b,label\n", "no rows"),
        (b"%PDF-1.7 and so on", "not a table"),
        (b"Dear Sir\nThanks\nBye\n", "not a table"),
        (bytes(range(256)) * 20, "not a table"),
        (b"x,label\n" + b"1.5,a\n2.5,a\n" * 9, "only one class"),
        (b"PK\x03\x04broken", "not a workbook"),
        (b"PAR1broken", "damaged"),
    ],
)
def test_bad_files_get_one_sentence(contents, cause):
    with pytest.raises(InputError, match=cause):
        compare(contents)


@pytest.mark.parametrize("endings", [["\n"], ["\r\n"], ["\r", "\n"]])
def test_a_file_that_is_parsed_in_pieces_loses_no_cell(endings, monkeypatch):
    monkeypatch.setattr(records, "BLOCK_BYTES", 100)
    monkeypatch.setattr(records, "BLOCK_BYTES_PER_COLUMN", 1)
    lines = [f"{row / 4},word {row},{row if row % 7 else ''}" for row in range(1000)]
    text = "".join(line + endings[row % len(endings)] for row, line in enumerate(lines))
    numbers, words, gappy = records.parse_records(text.encode(), ",", 1, 3, [0, 2]).cells
    assert numbers.tolist() == [row / 4 for row in range(1000)]
    assert words.to_pylist() == [f"word {row}" for row in range(1000)]
    assert np.nan_to_num(gappy).tolist() == [row if row % 7 else 0 for row in range(1000)]
