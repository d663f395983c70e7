"""Markdown with LaTeX as an HTML page with MathML, which needs no script and no network."""

import html
import re
from collections.abc import Iterable
from functools import cache, lru_cache
from pathlib import Path

import mistune
from latex2mathml.converter import convert

PAGE = """\
<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<style>
{style}</style>
</head>
<body class="{kind}">
{body}</body>
</html>
"""
STYLE = Path(__file__).with_name("page.css").read_text("utf-8")
NUMBER = re.compile(r"\d+")
# Where a browser would set an operator otherwise than TeX does: a sign, a name and a norm.
OPERATORS = {
    "(?<=[(,=]</mo>)<mo>(?=[−+])": 'form="prefix"',
    "<mo>(?=[a-z])": 'lspace="0.1em" rspace="0"',
    "<mo>(?=‖)": 'stretchy="false" lspace="0" rspace="0"',
}
# A browser would let the punctuation after a formula start a line.
PUNCTUATED = re.compile("(?><math .*?</math>)[.,?]")


def page(title: str, kind: str, articles: Iterable[str]) -> str:
    """`kind` is a class of the style sheet."""
    body = "".join(articles)
    return PAGE.format(title=html.escape(title), style=STYLE, kind=kind, body=body)


def article(markdown: str) -> str:
    """Each problem is a section, which a printer can keep on one page."""
    text = PUNCTUATED.sub(
        r'<span class="whole">\g<0></span>', str(_markdown()(markdown))
    )
    sections = re.split("(?=<h2>)", text)
    body = "".join(
        f"<section>\n{section}</section>\n" for section in sections if section
    )
    return f"<article>\n{body}</article>\n"


class _Renderer(mistune.HTMLRenderer):
    def inline_math(self, text: str) -> str:
        return _mathml(text)

    def block_math(self, text: str) -> str:
        # A browser never breaks a formula, so each side is one, and a long line can wrap.
        first, *rest = text.split(" = ")
        sides = [first, *(f"= {side}" for side in rest)]
        return f'<div class="equation">{"".join(map(_mathml, sides))}</div>\n'


@cache
def _markdown() -> mistune.Markdown:
    return mistune.create_markdown(renderer=_Renderer(), plugins=["math", "table"])


def _mathml(latex: str) -> str:
    """A class's formulas differ mostly in their numbers, so each shape is converted once.

    The numbers keep their order, provided that a subscript comes before a superscript.
    """
    return _template(NUMBER.sub("0", latex)).format(*NUMBER.findall(latex))


@lru_cache(10_000)
def _template(latex: str) -> str:
    """MathML with an empty field for each 0."""
    mathml = convert(latex).replace(' xmlns="http://www.w3.org/1998/Math/MathML"', "")
    mathml = re.sub(r"&#x\w+;", lambda c: html.escape(html.unescape(c[0])), mathml)
    for pattern, attributes in OPERATORS.items():
        mathml = re.sub(pattern, f"<mo {attributes}>", mathml)
    mathml = mathml.replace("{", "{{").replace("}", "}}")
    return mathml.replace("<mn>0</mn>", "<mn>{}</mn>")
