"""What a column's name hints at. A hint changes how much evidence is needed, but never replaces it."""

import re

_SUBJECT = (
    "patient|pat|pt|subject|subj|participant|person|individual|respondent|user|customer|cust|client|member"
    "|student|pupil|employee|worker|player|speaker|author|donor|child|animal|mouse|rat|household|family"
    "|account|device|machine|session|患者|病人|用户|客户"
)
_KEY = "id|uid|uuid|guid|pid|mrn"
_SUBJECT_NAME = re.compile(
    rf"(?:{_SUBJECT}) ?(?:{_KEY}|no|nr|num|number|code|key|name|ref|编号)?|(?:{_KEY})(?: (?:{_SUBJECT}))?"
)
_CATEGORY_NAME = re.compile(
    r"\b(?:branch|store|shop|region|city|town|county|district|zip|zipcode|postcode|postal|area|product"
    r"|category|type|brand|model|department|occupation|job|industry|channel)\b"
)
_TIME_NAME = re.compile(
    r"\b(?:t|ts|time|timestamp|date|datetime|period|step|tick|epoch|frame|seq|sequence|时间|日期"
    r"|(?:second|minute|hour|day|week|month|quarter|year)s?)\b"
)


def suggests_subjects(name: str) -> bool:
    """`patient` and `PatientID` do, but not `patient_type`."""
    return bool(_SUBJECT_NAME.fullmatch(_words(name)))


def suggests_category(name: str) -> bool:
    return bool(_CATEGORY_NAME.search(_words(name)))


def suggests_time(name: str) -> bool:
    return bool(_TIME_NAME.search(_words(name)))


def _words(name: str) -> str:
    """`PatientID` and `patient_id` both give `patient id`."""
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()))
