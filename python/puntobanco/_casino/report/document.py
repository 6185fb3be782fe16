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

_MAX_BETS_IN_TITLE = 5

_WHAT_THE_FIGURES_ARE = (
    "In each bet's section, a win is in units of one stake unless it is labelled as money. The bettor stakes one unit "
    "on each coup that they choose, with {cut} cards behind the cut card unless a row says otherwise. The paytables "
    "and the value of a glimpse are exact, for the first coup of a shoe. So are the house's earnings, unless the page "
    "says that they are simulated. An effect of removal is the change in the bettor's expected value when one card "
    "leaves a full shoe."
)
_HOW_THEY_ARE_MEASURED = (
    "Counting and perfect play are measured by Monte Carlo simulation. The counter sees every dealt card and any burn "
    "card that is turned up. The true count is 52 × running count / unseen cards, and is not rounded. Perfect play "
    "knows the exact expected value before every coup, so no count can be expected to win more. A count's trigger is "
    "chosen by exact expected values on one set of shoes, and is priced on another set. The counter's money at the top "
    "of the page adds up the exact expected value of each bet made, while the counter's table by penetration adds up "
    "the bets' actual results, so the two differ within their errors. A figure after ± is one standard error, which "
    "takes each shoe as one observation (for a shuffle tracker, all the shoes between two changes of cards). Where a "
    "standard error would mislead, the 95% confidence interval is given instead."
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
    if len(findings.bets) > _MAX_BETS_IN_TITLE:
        return f"A table of {len(findings.bets)} bets"
    return listed([each.name for each in findings.bets])


def _terms(question: Question) -> Paragraph:
    common = question.common_limits
    if common:
        limits = (
            f"Table limits of {in_currency(in_full(common.minimum), question.currency)} to {in_full(common.maximum)}"
        )
    else:
        limits = "Each bet has its own table limits"
    sentences = [
        f"{name_in_words(question.table_rules)}.",
        f"{limits}, at {in_full(question.coups_per_hour)} coups (rounds) an hour.",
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
        return "This Python program reproduces the report:"
    verb = "is" if len(undefined) == 1 else "are"
    return f"This Python program reproduces the report, once {listed(undefined)} {verb} supplied:"


def _runs_in_words(findings: Findings) -> list[str]:
    question = findings.question
    sentences = []
    if any(each.count for each in findings.bets):
        sentences.append(f"Each count was run on {question.shoes:,} shoes.")
    if findings.team:
        sentences.append(f"The counters' money and risk come from {question.short_run_shoes:,} shoes.")
    if findings.has_perfect_play:
        sentences.append(f"Perfect play was run on {question.short_run_shoes:,} shoes.")
    if findings.trackers:
        sentences.append(
            f"The shuffle tracker was run on {findings.trackers[0].shoes:,} shoes. It makes at most one bet a coup, "
            "and sits out the first shoe after each change of cards."
        )
    if not isinstance(question.rules.cut_card, int):
        sentences.append("These rules place the cut card at random. Each row by penetration fixes its position.")
    return sentences
