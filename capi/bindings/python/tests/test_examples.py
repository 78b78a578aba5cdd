"""The examples in the docstrings and in the manual give what they show."""

import doctest
import importlib
import pkgutil
import re
from pathlib import Path

import numpy as np

import sheaf

MANUAL = Path(__file__).parents[4] / "docs/python.md"


def test_docstrings():
    modules = [importlib.import_module(m.name) for m in pkgutil.walk_packages(sheaf.__path__, "sheaf.")]
    results = [doctest.testmod(module, extraglobs={"np": np, "sheaf": sheaf}) for module in [sheaf, *modules]]
    assert sum(result.failed for result in results) == 0
    assert sum(result.attempted for result in results) >= len(sheaf.__all__) + len(sheaf.linalg.__all__)


def test_manual():
    sessions = "\n".join(re.findall(r"```pycon\n(.*?)```", MANUAL.read_text(), re.S))
    result = doctest.DocTestRunner().run(doctest.DocTestParser().get_doctest(sessions, {}, "manual", None, 0))
    assert result.attempted > 0
    assert result.failed == 0
