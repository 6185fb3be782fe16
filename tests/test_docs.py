"""Every example in the docs and docstrings is run, and must print what is shown."""

import doctest
import re
import shlex

import pytest

import puntobanco as pb
from support import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


class AnyEngine(doctest.OutputChecker):
    def check_output(self, want, got, flags):
        return super().check_output(
            *(re.sub(r"engine (avx\d+|sse4|neon|scalar)", "", text) for text in (want, got)), flags
        )


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_page(page, command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for line, shown in re.findall(
        r"^\$ puntobanco (.*)\n((?:(?!\$ ).*\n)*)", "".join(blocks(page, "console")), re.MULTILINE
    ):
        printed = command(*shlex.split(line)).stdout
        assert AnyEngine().check_output(shown, printed, FLAGS), printed
    source = "\n".join(re.sub(r"\n(?=\n)", "\n<BLANKLINE>", block) for block in blocks(page, "pycon"))
    examples = doctest.DocTestParser().get_doctest(source, {}, page.name, page.name, 0)
    assert doctest.DocTestRunner(AnyEngine(), optionflags=FLAGS).run(examples).failed == 0

    assert not blocks(page, "python"), "write it as pycon, so that it is run"
    for link in re.findall(r"\]\(([^)#:]+)[)#]", page.read_text("utf-8")):
        assert (page.parent / link).exists()


@pytest.mark.parametrize(
    "module", [pb, pb.bets, pb.shuffles, pb.systems, pb.reference], ids=lambda module: module.__name__
)
def test_a_modules_docstring(module):
    examples = doctest.DocTestParser().get_doctest(module.__doc__, {}, module.__name__, None, 0)
    failed, tried = doctest.DocTestRunner().run(examples)
    assert failed == 0 < tried


def test_every_page_and_public_name_can_be_found():
    assert all(f"(docs/{page.name})" in PAGES[0].read_text("utf-8") for page in PAGES[1:])
    index = (ROOT / "docs" / "api.md").read_text("utf-8")
    assert [name for name in pb.__all__ if not re.search(rf"`{name}[`(]", index)] == []
