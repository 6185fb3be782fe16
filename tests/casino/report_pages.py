"""Reads a report's page."""

import html
import re


def answers(report):
    """By label: the figure, and its note."""
    found = re.findall(r"<b>([^<]*)</b>([^<]*)<small>([^<]*)</small>", report.html)
    return {label: (figure, note) for figure, label, note in found}


def number(words):
    return float(re.match(r"[\d,.]+", words)[0].replace(",", ""))


def assert_readable(report):
    words = re.sub("<[^>]*>", " ", report.html.split("<body>")[1])
    assert re.findall(r"\binf\b|\bnan\b|\de[+-]\d|no figure|± 0(?:\.0+)?%? ", words) == []


def repeated(report, **own):
    exec(html.unescape(re.search("<pre>(.*)</pre>", report.html, re.DOTALL)[1]), own)
    return own["report"]
