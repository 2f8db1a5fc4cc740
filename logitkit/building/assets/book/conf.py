"""Sphinx's settings for the book."""

import inspect
from typing import Any

project = html_title = "Logistic regression"
extensions = ["myst_nb", "sphinx.ext.autodoc", "sphinx.ext.autosummary", "sphinx.ext.napoleon"]
exclude_patterns = ["static"]

nb_execution_mode = "off"
nb_merge_streams = True
myst_enable_extensions = ["dollarmath"]
myst_dmath_double_inline = True
myst_update_mathjax = False
mathjax_config_path = "static/maths/maths.js"
mathjax_path = "maths/tex-svg-full.js"

default_role = "code"
autosummary_generate = False
autodoc_typehints = "none"  # spelt out, NumPy's ArrayLike fills three lines
autodoc_class_signature = "separated"
add_module_names = False
# These two keep "a, b" together where a docstring describes two names at once.
napoleon_use_param = False
napoleon_custom_sections = [("Attributes", "params_style")]
toc_object_entries_show_parents = "hide"

html_theme = "furo"
html_static_path = ["static"]
html_css_files = ["book.css", "maths/maths.css", "turns.css", "print.css"]
html_js_files = ["book.js", "calculator.js", "turns.js"]
html_copy_source = html_show_copyright = html_show_sphinx = html_use_index = False
html_domain_indices = False
templates_path = ["templates"]
html_additional_pages = {"search": "search.html"}
pygments_style, pygments_dark_style = "a11y-high-contrast-light", "a11y-dark"


def keep_whole_sentence(app: Any, what: str, name: str, obj: Any, _: Any, lines: list[str]) -> None:
    """Restore a property's docstring, since Napoleon takes its words before a colon for a type."""
    if what == "property":
        lines[:] = [*(inspect.getdoc(obj) or "").splitlines(), ""]


def add_explorers(app: Any, page: str, template: str, context: dict[str, Any], _: Any) -> None:
    """Load Vega, which is large, only on the pages that need it."""
    if 'class="explorer"' in context.get("body", ""):
        app.add_js_file("explorers/vega5.js")
        app.add_js_file("explorers/explorer.js", priority=900)  # after book.js has fitted them


def setup(app: Any) -> None:
    # The book has its own search, which leads to sections.
    app.connect("builder-inited", lambda app: setattr(app.builder, "search", False))
    app.connect("html-page-context", add_explorers)
    app.connect("autodoc-process-docstring", keep_whole_sentence, priority=900)
