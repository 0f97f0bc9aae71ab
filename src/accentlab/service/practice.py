"""The practice page."""

import base64
import hashlib
import re

from accentlab.report.embedding import render
from accentlab.service.access import Access
from accentlab.service.limits import Limits

#: Sentences to pick from, by what they practise.
SENTENCES = {
    "To begin": [
        "We call it a bear.",
        "Good morning, how are you today?",
        "Could you tell me the way to the station?",
    ],
    "th, as in thin and this": [
        "I think these three things are worth the money.",
        "My mother and brother like the weather in the south.",
    ],
    "r and l": ["The little girl really likes red apples.", "Please collect the yellow flowers on Friday."],
    "v and w": ["We visited a very quiet village in winter.", "Every Wednesday we drive over the river."],
    "Long and short vowels": ["Please sit in this seat and eat the fish.", "The bad man left a full cup by the pool."],
    "Ends of words": ["She asked for six stamps and walked to the shops.", "He needs a big bag for his old clothes."],
    "Word stress": [
        "The photographer took a photograph of the hotel.",
        "It is important to develop a comfortable routine.",
    ],
}


def practice_page(limits: Limits, access: Access) -> tuple[str, dict[str, str]]:
    """The page and its headers, which let it run only its own script, and talk only to the service."""
    page = render("practice.html", sentences=SENTENCES, limits=limits, needs_token=access.needs_token)
    (script,) = re.findall(r"<script>(.*)</script>", page, re.S)
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    policy = f"script-src 'sha256-{digest}'; base-uri 'none'; frame-ancestors {' '.join(access.origins)} 'self'"
    return page, {"Content-Security-Policy": policy, "Referrer-Policy": "same-origin", "Cache-Control": "no-cache"}
