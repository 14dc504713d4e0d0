"""Some fonts give a ligature a code that means nothing. Its words show which it is."""

import re
from collections import Counter

UNNAMED = re.compile("[\x80-\x9f\ue000-\uf8ff]")
_WORDS = {
    "ffi": r"[es]u?_cien|di_cul|tra_c|o_c[ei]|a_n",
    "ff": r"e_ect|di_er|di_us|e_ort|o_er|su_er|a_ect|\bo_\b",
    "fi": r"\b_rst|\b_nd|\b_eld|\b_n[ea]|\b_gur|de_n|[cns]i_[ce]|bene_t|con_[gdr]",
    "fl": r"\b_ow|\b_ex|in_uen|re_ect|\b_at|con_ict",
    "Th": r"\b_(?:e|is|ese|ere|us|erefore)\b",
    "tt": r"a_en[td]|be_er|pa_ern|se_ing|a_ribut|li_le",
    "ft": r"\bo_en|\ba_er|so_|\ble_\b",
}


def ligatures_in(text: str) -> dict[int, str]:
    """By code, for `str.translate`."""
    found = {}
    for character in set(UNNAMED.findall(text)):
        marked = text.replace("_", " ").replace(character, "_")
        votes = Counter({letters: len(re.findall(w, marked)) for letters, w in _WORDS.items()})
        [(letters, count)] = votes.most_common(1)
        if count:
            found[ord(character)] = letters
    return found
