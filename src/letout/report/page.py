"""The shell of every HTML page: one file that needs no network.

A page's template lives in `templates/`, extends `page.html` and fills its `body` block.
"""

import html
import json
from functools import cache
from importlib.resources import files
from typing import Any
from urllib.parse import urlsplit

from jinja2 import Environment, PackageLoader, StrictUndefined
from jinja2.utils import htmlsafe_json_dumps
from markupsafe import Markup
from plotly.io.json import to_json_plotly

from letout.core import words

# Okabe and Ito's colours, which stay apart under the common kinds of colour blindness.
BLUE, ORANGE, GREEN, VERMILION = "#0072b2", "#e69f00", "#009e73", "#d55e00"
SKY, PURPLE, YELLOW, GREY = "#56b4e9", "#cc79a7", "#f0e442", "#9aa5b1"
INK = "#1c2733"
PALETTE = (BLUE, ORANGE, GREEN, VERMILION, SKY, PURPLE, YELLOW, GREY)


def render_page(template: str, title: str, **context: Any) -> str:
    """The page's text. Plotly is inlined once, and only if the page holds a chart."""
    charts = 0

    def chart(figure: Any, description: str, height: int = 320) -> Markup:
        nonlocal charts
        charts += 1
        return Markup(
            '<div class="chart" role="img" aria-label="{}" style="height:{}px">'
            '<script type="application/json">{}</script></div>'
        ).format(description, height, embedded_json(figure))

    def plotly() -> Markup:
        script = files("plotly") / "package_data" / "plotly.min.js"
        return Markup(f"<script>{script.read_text(encoding='utf-8')}</script>" if charts else "")

    page = _environment().get_template(template)
    return page.render(title=title, chart=chart, plotly=plotly, palette=PALETTE, **context)


def embedded_json(value: Any) -> Markup:
    """JSON that cannot end its script element. Takes figures, arrays and times; NaN becomes null."""
    return htmlsafe_json_dumps(json.loads(to_json_plotly(value)), separators=(",", ":"))


def chart_text(text: str) -> str:
    """Outside text for a chart: Plotly would follow the tags and fill the %{fields} in it."""
    return html.escape(text, quote=False).replace("%{", "&#37;{")


def link(text: str, url: str | None) -> Markup:
    """A link if the address is a web page's, and otherwise the text alone."""
    try:
        parts = urlsplit(url or "")
    except ValueError:
        return Markup.escape(text)
    if parts.scheme not in ("http", "https") or not parts.hostname or "@" in parts.netloc:
        return Markup.escape(text)
    return Markup('<a href="{}" rel="noopener noreferrer">{}</a>').format(parts.geturl(), text)


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("letout.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        json=embedded_json,
        link=link,
        number=words.number,
        about=words.about,
        percent=words.percent,
        chance=words.chance,
        counted=words.counted,
        day=words.day,
        clock=words.clock,
        roughly=words.roughly,
        when=words.when,
        span=words.span,
    )
    return environment
