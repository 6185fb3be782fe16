"""Users' code is known to be the same, or it is denied: nothing resumes or adds on a name or a sample."""

import json
import os
import subprocess
import sys
import types
from concurrent.futures import ThreadPoolExecutor

import pytest

import puntobanco as pb
from helpers import DATA
from puntobanco._odds.payoff import payoff_of
from puntobanco._support.identity import identify as identity
from puntobanco._support.identity.identify import denial, identify

SMALL = pb.Rules(decks=1)
IMPORTS = """
import collections, dataclasses, decimal, enum, fractions, functools, logging, math, operator, re, types, typing
import numpy as np, puntobanco as pb
from puntobanco.systems import System, strategy
config = types.ModuleType("config")
"""

# Each defines `it`. Putting another number for KNOB changes how that behaves.
ORDINARY = {
    "constant": "def it(): return KNOB",
    "global": "UNIT = KNOB\ndef it(): return UNIT",
    "default": "def it(unit=KNOB): return unit",
    "keyword-only default": "def it(*, unit=KNOB): return unit",
    "closure": "def make(unit): return lambda: unit\nit = make(KNOB)",
    "closure in a comprehension": "def make(unit): return lambda: [unit for _ in 'a']\nit = make(KNOB)",
    "helper": "def size(): return KNOB\ndef it(): return size()",
    "helpers in a circle": "def a(): return b() + KNOB\ndef b(): return a()\nit = b",
    "which helper": "a, b = (lambda: 1), (lambda: 5)\nSIZES = a, b, (a, b)[KNOB - 1]\nit = lambda: SIZES",
    "function attribute": "def it(): return it.unit\nit.unit = KNOB",
    "decorated": "def wrap(f): return functools.wraps(math.sin)(lambda: f() * KNOB)\nit = wrap(lambda: 1)",
    "cached": "@functools.cache\ndef size(): return KNOB\nit = lambda: size()",
    "partial": "it = functools.partial(operator.mul, KNOB)",
    "vectorized": "size = np.vectorize(lambda n: n * KNOB)\nit = lambda: size([1])",
    "library function": "f = (np.sin, np.cos)[KNOB - 1]\nit = lambda: np.where(True, f(1), math.pi)",
    "name": "def size(): pass\nsize.__name__ = 'KNOB'\nit = lambda: size.__name__",
    "except": "E = (KeyError, IndexError)[KNOB - 1]\ndef it():\n try: [][0]\n except E: return 1",
    "class attribute": "class Config: unit = KNOB\ndef it(): return Config.unit",
    "attribute by string": "class Config: unit = KNOB\ndef it(): return getattr(Config, 'un' + 'it')",
    "module attribute": "config.unit, config.other = KNOB, open\ndef it(): return config.unit",
    "module function": "config.size = lambda: KNOB\ndef it(): return config.size()",
    "namespace": "C = types.SimpleNamespace(unit=KNOB)\ndef it(): return C.unit",
    "long array": "A = np.zeros(5000)\nA[2500] = KNOB\ndef it(): return A",
    "array of objects": "A = np.array([fractions.Fraction(1, KNOB)])\ndef it(): return A",
    "array type": "A = np.zeros(1, f'iKNOB')\ndef it(): return A.dtype, np.float32(1)",
    "int or float": "U = (1, 1.0)[KNOB - 1]\ndef it(): return U",
    "huge int": "U = 10**5000 + KNOB\ndef it(): return U",
    "set": "S = {'B', 'P', 'T', 'BB', pb.Winner.TIE, ('x', KNOB)}\ndef it(x): return x in S or x in {'a', 'b', 'c'}",
    "order of a dict": "D = dict([('a', 1), ('b', 2)][:: 3 - 2 * KNOB])\ndef it(): return next(iter(D))",
    "shared list": "a = []\nL = [a, (a, [])[KNOB - 1]]\ndef it(): return L",
    "deque": "D = collections.deque([1], KNOB)\ndef it(): return D",
    "defaultdict": "D = collections.defaultdict(lambda: KNOB), collections.Counter('ab')\ndef it(): return D",
    "decimal": "D = decimal.Decimal('0.KNOB')\ndef it(): return D, range(3)",
    "pattern": "P = re.compile('B{KNOB}', re.I)\nlog = logging.getLogger('mine')\ndef it(): log.debug(P.search('B'))",
    "enum": "class Mode(enum.Enum):\n A = KNOB\n B = 9\ndef it(): return Mode.A.value",
    "int enum": "class Mode(enum.IntFlag):\n A = KNOB\n B = 8\ndef it(): return Mode.A | Mode.B",
    "named tuple": "class T(typing.NamedTuple):\n unit: int = KNOB\ndef it(): return T().unit",
    "subclass of list": "class L(list): pass\nX = L([KNOB])\ndef it(): return X",
    "rules": "R = pb.Rules(decks=KNOB)\ndef it(): return R.decks",
    "catalogue bet": "B = pb.bets.dragon7(KNOB) + pb.bets.tie()\ndef it(c): return B.pays(c), pb.bets.tie().pays(c)",
    "method": "class Mine(System):\n def bet(self, history, bankroll): return 'player', KNOB\nit = Mine()",
    "base": "class Base(System):\n def bet(self, h, b): return 'tie', KNOB\nclass Mine(Base): pass\nit = Mine()",
    "super": "class Mine(pb.systems.Paroli):\n def bet(self, h, b): return super().bet(h, b)\nit = Mine(unit=KNOB)",
    "held system": "class Mine: pass\nit = Mine()\nit.inner = pb.systems.Counter('tie', [1] * 10, {1: KNOB})",
    "held strategy": "it = [strategy(['tie'], memory={'n': KNOB})(lambda table, stake, memory: None)]",
    "slots": "class Mine: __slots__ = 'unit', 'unset'\nit = Mine()\nit.unit = KNOB",
    "hidden state": "class Mine:\n def __getstate__(self): return {}\nit = Mine()\nit.unit = KNOB",
    "property": "class Mine:\n @property\n def unit(self): return KNOB\nit = Mine()",
    "cached property": "class Mine:\n @functools.cached_property\n def unit(self): return KNOB\nit = Mine()",
    "class method": "class Mine:\n @classmethod\n def unit(cls): return KNOB\nit = Mine.unit",
    "dataclass": "@dataclasses.dataclass\nclass Mine:\n"
    " line: list = dataclasses.field(default_factory=lambda: [KNOB])\nit = Mine",
    "frozen dataclass": "@dataclasses.dataclass(frozen=True, order=True, slots=True)\nclass Mine:\n unit: int = 1\n"
    "it = Mine(KNOB)",
}

UNKNOWABLE = {
    "import random\ndef it(): return random.random()": "it uses random.Random",
    "def it(): return np.random.rand()": "numpy.random",
    "R = np.random.default_rng(1)\ndef it(): return R.random()": "numpy.random",
    "import random\nclass Mine: pass\nit = Mine()\nit.dice = random.Random(1)": "Mine.dice uses random.Random",
    "from time import time\ndef now(): return time()\ndef it(): return now()": "now uses time.time",
    "import datetime\ndef it(): return datetime.date.today()": "datetime.date",
    "def it(): return open('unit.txt').read()": "open",
    "def it(): return np.loadtxt('unit.txt')": "numpy.loadtxt",
    "import pathlib\nP = pathlib.Path('unit.txt')\ndef it(): return P.read_text()": "pathlib",
    "import os\ndef it(): return os.environ['UNIT']": "os._Environ",
    "def it(): return pb.deal(1)": "deal",
    "def it(): return pb.read('shoes.csv')": "read",
    "def it():\n import config\n return config.unit": "an import of config",
    "def it(): return getattr(config, 'unit')": "the module config as a value",
    "config.__getattr__ = len\ndef it(): return config.unit": "the module config",
    "def it(): return globals()['UNIT']": "globals",
    "def it(): return eval('UNIT')": "eval",
    "def it(): return it.__globals__['UNIT']": "__globals__",
    "def it(history): return hash(history) % 2": "hash",
    "G = (n for n in range(9))\ndef it(): return next(G)": "generator",
    "import pandas\nTABLE = pandas.Series([1])\ndef it(): return TABLE[0]": "(by way of TABLE",
    "it = np.frompyfunc(lambda n: n, 1, 1)": "ufunc",
    "it = []\nfor _ in range(10**4): it = [it]": "nested too deeply",
}


def defined(source, knob=1):
    """What the source calls `it`, as a fresh start of the program would define it."""
    names = {"__name__": "mine"}
    exec(IMPORTS + source.replace("KNOB", str(knob)), names)
    return names["it"]


@pytest.fixture(autouse=True)
def module_for_dataclasses(monkeypatch):
    monkeypatch.setitem(sys.modules, "mine", types.ModuleType("mine"))


@pytest.mark.parametrize("source", ORDINARY.values(), ids=ORDINARY)
def test_ordinary_code_is_known_until_it_is_edited(source):
    first, again, edited = (identify(defined(source, knob)) for knob in (1, 1, 2))
    assert (denial(first), denial(edited)) == (None, None)
    assert first == again != edited


def test_ordinary_code_is_the_same_in_another_process():
    program = f"""
import json, sys
from puntobanco._support.identity.identify import identify
sys.modules["mine"] = type(sys)("mine")
for source in json.load(sys.stdin):
    names = {{"__name__": "mine"}}
    exec({IMPORTS!r} + source.replace("KNOB", "1"), names)
    print(identify(names["it"]))
"""
    printed = subprocess.run(
        [sys.executable, "-c", program],
        input=json.dumps(list(ORDINARY.values())),
        env=os.environ | {"PYTHONHASHSEED": "12345"},
        capture_output=True,
        text=True,
        check=True,
    ).stdout
    there = dict(zip(ORDINARY, printed.splitlines(), strict=True))
    assert there == {name: identify(defined(source)) for name, source in ORDINARY.items()}


def test_comments_lines_docstrings_and_names_are_no_edit():
    plain = "def it(n):\n '''One.'''\n return n + 1"
    moved = "\n\ndef other(n):\n '''Two.'''\n # and a comment\n return n + 1\nit = other"
    assert identify(defined(plain)) == identify(defined(moved))


def test_a_users_module_may_have_a_standard_name(monkeypatch, tmp_path):
    module = types.ModuleType("sched")
    module.__file__ = str(tmp_path / "sched.py")
    monkeypatch.setitem(sys.modules, "sched", module)
    exec("def size(): return UNIT", vars(module))
    found = set()
    for module.UNIT in 1, 1, 2:
        found.add(identify(module.size))
    assert len(found) == 2


@pytest.mark.parametrize("source, cause", UNKNOWABLE.items())
def test_what_cannot_be_compared_is_denied(source, cause):
    it = defined(source)
    assert cause in denial(identify(it))
    assert identify(it) != identify(it)


PRIZE = "pb.Bet('late', lambda c: np.where(c.coup > 5, KNOB, -1), 'cards')"
FLAT = "class Mine(System):\n def bet(self, history, bankroll): return 'player', {}\n"
SYSTEMS = {
    "method": FLAT.format("KNOB") + "it = Mine()",
    "class attribute": FLAT.format("self.unit") + " unit = KNOB\nit = Mine()",
    "global": FLAT.format("UNIT") + "UNIT = KNOB\nit = Mine()",
    "in a team": FLAT.format("KNOB") + "it = pb.systems.Flat() + Mine()",
    "dataclass": "@dataclasses.dataclass\n" + FLAT.format("self.unit") + " unit: int = KNOB\nit = Mine()",
    "prize": f"it = pb.systems.Flat({PRIZE})",
    "keyword-only": "@strategy(['tie'], compiled=False)\ndef it(table, stake, memory, *, unit=KNOB): stake.tie = unit",
    "config": "class Config: unit = KNOB\n@strategy(['tie'], compiled=False)\n"
    "def it(table, stake, memory): stake.tie = Config.unit",
}


@pytest.mark.parametrize("source", SYSTEMS.values(), ids=SYSTEMS)
def test_a_system_resumes_and_adds_until_it_is_edited(source, tmp_path):
    def risk(knob, shoes, **how):
        return pb.risk(defined(source, knob), shoes, SMALL, limits=(1, 9), seed=1, **how)

    def backtest(knob, first):
        return pb.backtest(defined(source, knob), 2, bankroll=99, coups=9, seed=1, first_shoe=first)

    path = tmp_path / "run.json"
    risk(1, 3, checkpoint=path)
    with pytest.raises(ValueError, match="cannot resume.*different system: its code"):
        risk(2, 6, checkpoint=path)
    assert risk(1, 6, checkpoint=path) == risk(1, 6) == risk(1, 2) + risk(1, 4, first_shoe=2)
    assert len(backtest(1, 0) + backtest(1, 2)) == 4
    with pytest.raises(ValueError, match="different system"):
        backtest(1, 0) + backtest(2, 2)


@pytest.mark.slow
def test_a_class_from_a_notebook_resumes_after_a_restart_on_a_process_pool(script, tmp_path):
    source = f"""
import concurrent.futures, multiprocessing, puntobanco as pb
class Config: unit = 1
class Mine(pb.systems.System):
    def bet(self, history, bankroll): return ("tie", Config.unit) if history[-1:] in {{"T", "B"}} else None
Config.unit = 3
def risk(**how): return pb.risk(Mine(), SHOES, pb.Rules(decks=1), seed=1, **how)
with concurrent.futures.ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
    print(risk(executor=pool, checkpoint={str(tmp_path / "run.json")!r}) == risk())
"""
    assert [script(source.replace("SHOES", shoes)).strip() for shoes in ("5", "9")] == ["True", "True"]


def test_running_a_system_does_not_change_its_identity():
    system = defined(SYSTEMS["dataclass"])
    before = identify(system)
    pb.backtest(system, 1, bankroll=9, coups=2)
    assert identify(system) == before


def test_a_denied_system_runs_in_batches_but_neither_resumes_nor_adds(tmp_path):
    system = defined("import time\n" + FLAT.format("1 + 0 * time.time()") + "it = Mine()")

    def risk(shoes, **how):
        return pb.risk(system, shoes, SMALL, limits=(1, 9), seed=1, **how)

    with ThreadPoolExecutor(2) as pool:
        whole = risk(150, executor=pool, checkpoint=tmp_path / "run.json")
    assert whole == risk(150)
    refusal = "cannot be known that the system is the same, since Mine.bet uses time.time.*all the shoes in one call"
    with pytest.raises(ValueError, match=refusal):
        risk(200, checkpoint=tmp_path / "run.json")
    with pytest.raises(ValueError, match=refusal):
        pb.Risk.from_json(whole.to_json()) + risk(2, first_shoe=150)


def test_studies_under_two_pythons_name_both(monkeypatch):
    system, here = defined(SYSTEMS["method"]), identity.PYTHON
    ours = pb.backtest(system, 1, bankroll=9, coups=2, seed=1)
    monkeypatch.setattr(identity, "PYTHON", "CPython 3.99")
    with pytest.raises(ValueError, match=f"under {here} and the other under CPython 3.99"):
        ours + pb.backtest(system, 1, bankroll=9, coups=2, seed=2)


def identity_of(bet, rules):
    return payoff_of(bet, rules).identity


def test_a_bet_on_cards_is_known_by_its_code_and_not_by_a_sample():
    rare = "it = pb.Bet('{}', lambda c: np.where(c.shoe == 10**12, KNOB, -1), 'cards')"
    first, renamed, raised = defined(rare.format("a")), defined(rare.format("b")), defined(rare.format("a"), 2)
    assert identity_of(first, SMALL) == identity_of(renamed, SMALL) != identity_of(raised, SMALL)
    assert identity_of(first + pb.bets.tie(), SMALL) != identity_of(raised + pb.bets.tie(), SMALL)
    assert denial(identity_of(first + pb.bets.tie(), SMALL)) is None

    flush = "it = pb.Bet('flush', lambda c: np.where(c.player_suits[:, 1] == 0, KNOB, -1), 'suited')"
    assert len({identity_of(defined(flush, prize), SMALL) for prize in (3, 3, 4)}) == 2

    result = pb.simulate(2, seed=1, bets=[first])
    assert result + pb.simulate(2, seed=1, first_shoe=2, bets=[renamed]) == pb.simulate(4, seed=1, bets=[first])
    with pytest.raises(ValueError, match="different bets"):
        result + pb.simulate(2, seed=2, bets=[raised])


def test_a_denied_bet_neither_resumes_nor_adds(tmp_path):
    (tmp_path / "prize.txt").write_text("3")
    bet = defined("it = " + PRIZE, f"np.loadtxt({str(tmp_path / 'prize.txt')!r})")
    result = pb.simulate(200, SMALL, seed=1, bets=[bet], checkpoint=tmp_path / "run.json")
    assert result.house_edge(bet) == result.house_edge("late")
    for reuse in (
        lambda: pb.simulate(300, SMALL, bets=[bet], checkpoint=tmp_path / "run.json"),
        lambda: result + pb.simulate(2, SMALL, seed=2, bets=[bet]),
    ):
        with pytest.raises(ValueError, match="cannot be known that the bet is the same.*numpy.loadtxt"):
            reuse()


EARLIER = json.loads((DATA / "identities_v1.json").read_text())


def opened(document):
    kind = {"puntobanco-risk": pb.Risk, "puntobanco-trials": pb.Trials, "puntobanco-result": pb.Result}
    return kind[document["format"]].from_json(json.dumps(document))


@pytest.mark.parametrize("name", EARLIER)
def test_what_an_earlier_release_knew_by_a_name_or_a_sample_opens_but_does_not_add(name):
    """Each entry is two runs of one question, as release 1.1 saved them."""
    first, second = map(opened, EARLIER[name])
    if name.endswith("listed bets"):
        assert (first + second).shoes == first.shoes + second.shoes
        return
    saved_again = [type(study).from_json(study.to_json()) for study in (first, second)]
    for one, other in (first, second), saved_again:
        with pytest.raises(ValueError, match="an earlier release saved it.*Run those shoes again"):
            one + other
