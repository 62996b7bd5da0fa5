"""One question over a README, with picked, suggested and searched context.

Usage: python examples/readme_question.py [README QUESTION HEADING]
"""

import sys
import tempfile
from pathlib import Path

from docshelf import Shelf

readme, question, heading = sys.argv[1:] or [
    Path(__file__).with_name("sample_readme.md"),
    "How do I keep the old log files from filling the disk?",
    "Rotation",
]

with tempfile.TemporaryDirectory() as folder:
    shelf = Shelf(folder)
    shelf.add(str(readme), name="readme")
    # A budget no larger than the picks need leaves no room for search.
    just_picked = shelf.context(None, picks=[heading]).tokens
    answers = {
        "Picked": shelf.ask(question, picks=[heading], budget=just_picked),
        "Suggested": shelf.ask(question, suggest=True),
        "Searched": shelf.ask(question),
    }
    for way, answer in answers.items():
        sent = [passage.ref + " (picked)" * passage.picked for passage in answer.context.passages]
        print(f"== {way}: {', '.join(sent)}\n{answer.text}")
        for number, citation in enumerate(answer.citations, 1):
            print(f"[{number}] {citation.ref}")
