"""Users' text, made safe for the many Streamlit elements that read Markdown."""

import re

_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
# Bare addresses, :emoji: and arrows are recognised even when escaped, so an invisible joiner breaks them up.
_RECOGNISED = re.compile(r"(?i)(:(?=\S)|@|www(?=\.)|(?<= )[-<>~](?=[-=>]+ ))")


def escaped(text: object) -> str:
    line = _RECOGNISED.sub("\\1\u2060", " ".join(str(text).split()))
    return _PUNCTUATION.sub(r"\\\g<0>", line)
