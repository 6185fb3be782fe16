"""Every example in the docs, the docstrings and `--help` is run. `help()` must explain every public name."""

import doctest
import inspect
import pydoc
import re
import shlex
import sys
from enum import Enum
from functools import cached_property

import pytest
from typer.main import get_command
from typer.testing import CliRunner

import puntobanco as pb
from helpers import ROOT
from puntobanco._cli.app import app

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


class AnyEngine(doctest.OutputChecker):
    def check_output(self, want, got, flags):
        return super().check_output(
            *(re.sub(r"engine (avx\d+|sse4|neon|scalar)", "", text) for text in (want, got)), flags
        )


def run_command(*arguments):
    done = CliRunner().invoke(app, arguments, input="", prog_name="puntobanco", terminal_width=78)
    assert done.exit_code == 0, done.output
    return done.stdout


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.MULTILINE | re.DOTALL)


def marked_if_slow(page):
    slow_pages = ["counting.md", "designing-a-bet.md", "report.md", "testing-a-system.md"]
    return pytest.param(page, id=page.name, marks=[pytest.mark.slow] if page.name in slow_pages else [])


@pytest.mark.parametrize("page", list(map(marked_if_slow, PAGES)))
def test_a_page(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for line, shown in re.findall(
        r"^\$ puntobanco (.*)\n((?:(?!\$ ).*\n)*)", "".join(blocks(page, "console")), re.MULTILINE
    ):
        printed = run_command(*shlex.split(line))
        assert AnyEngine().check_output(shown, printed, FLAGS), printed
    source = "\n".join(re.sub(r"\n(?=\n)", "\n<BLANKLINE>", block) for block in blocks(page, "pycon"))
    examples = doctest.DocTestParser().get_doctest(source, {}, page.name, page.name, 0)
    assert doctest.DocTestRunner(AnyEngine(), optionflags=FLAGS).run(examples).failed == 0

    assert not blocks(page, "python"), "write it as pycon, so that it is run"


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CONTRIBUTING.md"], ids=lambda page: page.name)
def test_a_pages_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\(([^)#:]*)(?:#([^)]+))?\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def own_members(cls):
    """Its public methods, properties and fields, with those that it inherits from within the package."""
    bases = [base for base in cls.__mro__ if base.__module__.startswith("puntobanco")]
    names = {name for base in bases for name in [*vars(base), *inspect.get_annotations(base)] if name[0] != "_"}
    return {} if issubclass(cls, Enum) else {name: inspect.getattr_static(cls, name, None) for name in sorted(names)}


def routine(member):
    return inspect.isfunction(function := getattr(member, "__func__", member)) and function


def is_property(member):
    return isinstance(member, property | cached_property)


MODULES = [pb, pb.bets, pb.shuffles, pb.systems, pb.reference]
PUBLIC = {
    f"{module.__name__}.{name}": member
    for module in MODULES
    for name in getattr(module, "__all__", vars(module))
    if name[0] != "_" and callable(member := getattr(module, name))
}
CLASSES = {name: member for name, member in PUBLIC.items() if inspect.isclass(member)}
# A method that several classes inherit is listed once.
MEMBERS = {
    routine(member) or member: f"{name}.{field}"
    for name, cls in CLASSES.items()
    for field, member in own_members(cls).items()
    if routine(member) or is_property(member)
}
HELPED = {module.__name__: module for module in MODULES} | PUBLIC | {name: member for member, name in MEMBERS.items()}
CONSTRUCTED = {pb.bets.Multipliers, pb.Error, pb.Rules, pb.Bet, pb.Table, pb.Estimate} | {
    cls for name, cls in CLASSES.items() if name.split(".")[1] in ("systems", "shuffles")
}


def unmentioned(names, text):
    """A name is mentioned in backquotes, or where a line of the arguments or attributes starts."""
    listed = re.findall(r"^ +([\w, ]+):", text, re.MULTILINE)
    return set(names) - set(re.findall(r"\w+", " ".join(listed))) - set(re.findall(r"`(\w+)`", text))


@pytest.mark.parametrize("name", HELPED)
def test_help_is_enough(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    member = HELPED[name]
    text = inspect.cleandoc(member.__doc__ or "")
    words = text.partition(">>>")[0]
    assert words, "it needs a docstring"

    if inspect.isfunction(member) or member in CONSTRUCTED:
        arguments = inspect.signature(member).parameters.keys() - {"self", "cls"}
        assert not unmentioned(arguments, words)
        if arguments and name in PUBLIC and ".reference." not in name and member not in (pb.Estimate, pb.Error):
            assert "Raises:" in words
            assert "Returns:" in words or inspect.isclass(member)
    if inspect.isclass(member):
        # `help` shows a descriptor's own docstring, and a named tuple's says only "Alias for field number 0".
        described = {f for f, of in own_members(member).items() if hasattr(of, "__get__") and of.__doc__}
        fields = member._fields if issubclass(member, tuple) else ()
        assert not unmentioned({*fields, *own_members(member).keys() - described}, words)

    if is_property(member) and ">>>" not in text:
        owner, _, field = name.rpartition(".")
        assert re.search(rf">>> .*\.{field}\b", CLASSES[owner].__doc__), "it needs an example, or one in its class's"
        return
    examples = doctest.DocTestParser().get_doctest(text, {"__name__": "__main__"}, name, None, 0)
    failed, tried = doctest.DocTestRunner().run(examples)
    assert failed == 0 < tried


@pytest.mark.parametrize("name", CLASSES)
def test_only_what_users_make_shows_a_constructor(name):
    if (cls := CLASSES[name]) in CONSTRUCTED:
        assert "Not for calling" not in pydoc.render_doc(cls)
    elif not issubclass(cls, Enum | dict):
        assert not inspect.signature(cls).parameters
        shown = pydoc.render_doc(cls, renderer=pydoc.plaintext)
        # Only the parameters are compared: some Pythons go on to say where the method comes from.
        assert re.findall(r"__(?:init|new)__\(([^)]*)\)", shown) in (["self"], ["cls"])


COMMANDS = get_command(app).commands
FILES = {
    "shoes.csv": "Shoe,Winner\n1,Banker\n1,Player\n2,Tie\n2,Banker\n",
    "coded.csv": "Shoe,Winner\n1,1\n1,2\n1,3\n",
    "guest.csv": "Winner,Bet,Amount\nBanker,Player,100\nTie,Tie,25\n",
    "house.py": "import puntobanco as pb\nrules = pb.Rules(shuffle=pb.shuffles.Procedure([pb.shuffles.Cut()]))\n",
    "mine.py": "import puntobanco as pb\nchase = pb.systems.Martingale('follow')\n",
}


def test_every_command_stands_under_a_question():
    listed = re.findall(r"^\S.*\?\n((?:  \S.*\n)+)", run_command("--help"), re.MULTILINE)
    assert [line.split()[0] for line in "".join(listed).splitlines()] == list(COMMANDS)


@pytest.mark.parametrize("name", COMMANDS)
def test_a_commands_help_fits_and_its_examples_run(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())  # which a user's file is added to
    for file, content in FILES.items():
        (tmp_path / file).write_text(content)
    shown = run_command(name, "--help")
    assert max(map(len, shown.splitlines())) <= 80
    assert "\nThe rules:\n  --rules" in shown
    options = [option for parameter in COMMANDS[name].params for option in parameter.opts if option[0] == "-"]
    assert all(option in shown for option in options)

    examples = re.findall(rf"^  puntobanco ({name} .*)", shown, re.MULTILINE)
    fewer = [word for option in ("--shoes", "--trials") if option in options for word in (option, "100")]
    assert examples
    assert all(run_command(*shlex.split(example), *fewer) for example in examples)


def test_every_page_and_public_name_can_be_found():
    assert all(f"(docs/{page.name})" in PAGES[0].read_text("utf-8") for page in PAGES[1:])
    index = (ROOT / "docs" / "api.md").read_text("utf-8")
    assert [name for name in pb.__all__ if not re.search(rf"`{name}[`(]", index)] == []
