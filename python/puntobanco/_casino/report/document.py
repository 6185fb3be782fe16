"""A report as one document: the answers, the tables of bets, the rules, each bet's detail and the method."""

from puntobanco import _core
from puntobanco._game.rules_in_words import cut_words, in_words, name_in_words
from puntobanco._render.document import Block, Bullets, Document, Paragraph, Preformatted, Section
from puntobanco._support.text import listed
from puntobanco._version import __version__

from .answers import answers
from .bet_detail import bet_detail
from .findings import Findings
from .question import Question
from .script import script_of
from .summary import cautions, earnings_section, exposure_section, tables_of_bets
from .wording import in_currency, in_full, paragraph

_MOST_BETS_IN_TITLE = 5

_WHAT_THE_FIGURES_ARE = (
    "In each bet's detail, a win is in units unless it says money. It is for one unit on each chosen coup, with {cut} "
    "cards behind the cut card unless a row says otherwise. Paytables, the glimpse and, unless the page says that they "
    "are simulated, the house's earnings are exact, for the first coup of a shoe. An effect of removal is the change "
    "in the bettor's expectation when one card leaves a full shoe."
)
_HOW_THEY_ARE_MEASURED = (
    "The counter sees every dealt card and the turned burn card. The true count is 52 × running count / unseen cards, "
    "not rounded. Perfect play knows the exact expectation before every coup, so no count can be expected to win more. "
    "A count's trigger is chosen by exact expectations on other shoes than those that price it. The money at the top "
    "adds up the exact expectation of each of the counter's bets, and the count's table by depth adds up their "
    "results, so the two differ within their errors. ± is one standard error, with the shoe as the unit, or for a "
    "tracker the shoes between two changes of cards. Where that would mislead, the 95% interval is given instead."
)


def report_document(findings: Findings) -> Document:
    question = findings.question
    tables = tables_of_bets(findings)
    blocks: list[Block] = [
        _terms(question),
        answers(findings),
        cautions(findings),
        earnings_section(tables, findings),
        exposure_section(tables, findings),
        Section("The rules", [Bullets(in_words(question.table_rules))]),
    ]
    blocks += [bet_detail(each, findings) for each in findings.bets]
    blocks += _method(findings)
    return Document(blocks, question.title or _title(findings), frame=tables)


def _title(findings: Findings) -> str:
    if len(findings.bets) > _MOST_BETS_IN_TITLE:
        return f"A table of {len(findings.bets)} bets"
    return listed([each.name for each in findings.bets])


def _terms(question: Question) -> Paragraph:
    common = question.common_limits
    if common:
        limits = f"Limits of {in_currency(in_full(common.least), question.currency)} to {in_full(common.most)}"
    else:
        limits = "Each bet at its own limits"
    sentences = [
        f"{name_in_words(question.table_rules)}.",
        f"{limits}, at {in_full(question.coups_per_hour)} coups an hour.",
    ]
    if question.currency:
        sentences.append(f"All money is in {question.currency.removesuffix('.')}.")
    return paragraph(*sentences)


def _method(findings: Findings) -> list[Block]:
    """The script comes after the section, since it may be longer than a printed page and a section is kept whole."""
    question = findings.question
    explanation = [
        paragraph(_WHAT_THE_FIGURES_ARE.format(cut=cut_words(question.rules))),
        paragraph(_HOW_THEY_ARE_MEASURED),
    ]
    script = script_of([each.bet for each in findings.bets], question)
    sentences = [
        *_runs_in_words(findings),
        f"The seed is {question.run_options['seed']}.",
        f"Made by puntobanco {__version__}, stream version {_core.STREAM_VERSION}.",
        _before_the_script(script.undefined),
    ]
    return [Section("Method", explanation), paragraph(*sentences), Preformatted(script.text)]


def _before_the_script(undefined: list[str]) -> str:
    if not undefined:
        return "This repeats it:"
    verb = "is" if len(undefined) == 1 else "are"
    return f"This repeats it, once {listed(undefined)} {verb} supplied:"


def _runs_in_words(findings: Findings) -> list[str]:
    question = findings.question
    sentences = []
    if any(each.count for each in findings.bets):
        sentences.append(f"Each count was run on {question.shoes:,} shoes.")
    if findings.team:
        sentences.append(f"Its money and risk come from {question.short_run_shoes:,}.")
    if findings.has_perfect_play:
        sentences.append(f"Perfect play was run on {question.short_run_shoes:,} shoes.")
    if findings.trackers:
        sentences.append(
            f"The tracker was run on {findings.trackers[0].shoes:,} shoes. It makes at most one bet a coup, "
            "and sits out the first shoe after each change of cards."
        )
    if not isinstance(question.rules.cut_card, int):
        sentences.append("These rules place the cut card at random; each row fixes it.")
    return sentences
