"""Sphinx's settings."""

from importlib import metadata

from docutils import nodes
from latex2mathml.converter import convert
from sphinx.application import Sphinx
from sphinx.writers.html5 import HTML5Translator

project = "mutant-env"
release = metadata.version(project)
extensions = ["myst_nb", "sphinx_copybutton", "sphinx.ext.githubpages"]
# The originals of pictures and downloads, which are not pages.
exclude_patterns = ["originals"]

# Headings get the anchors that a code host gives them, so one link works in both places.
myst_heading_anchors = 6
myst_enable_extensions = ["deflist", "dollarmath"]
myst_dmath_allow_digits = False
myst_dmath_allow_space = False
# Smart quotes would turn a flag such as --out into a dash.
smartquotes = False
highlight_language = "none"

# The notebooks store their output, and the tests check that it is current.
nb_execution_mode = "off"
nb_merge_streams = True

default_role = "literal"
add_module_names = False
maximum_signature_line_length = 72
toc_object_entries_show_parents = "hide"

copybutton_selector = "div:not(.output, .highlight-text, .highlight-diff) > div.highlight > pre"
copybutton_prompt_text = r">>> |\.\.\. "
copybutton_prompt_is_regexp = True

html_theme = "furo"
html_title = f"{project} {release}"
html_theme_options: dict[str, list[str]] = {"top_of_page_buttons": []}
html_static_path = ["static"]
html_css_files = ["site.css"]
html_favicon = "static/icon.svg"
html_copy_source = False
html_show_copyright = False
html_use_index = False
html_domain_indices = False
# Browsers draw MathML themselves, whereas Sphinx's default would fetch MathJax.
html_math_renderer = "mathml"

# A table's cell with more characters than this holds a sentence, and not a name or a figure.
_SENTENCE_LENGTH = 50


def _write_formula(translator: HTML5Translator, node: nodes.math | nodes.math_block) -> None:
    if isinstance(node, nodes.math):
        translator.body.append(convert(node.astext()))
    else:
        formula = convert(node.astext(), display="block")
        translator.body.append(f'<div class="formula">{formula}</div>')
    raise nodes.SkipNode


def _label_cells(_app: Sphinx, page: nodes.document) -> None:
    """Copy the column titles into the cells of each table of sentences, which a phone stacks."""
    for table in page.findall(nodes.table):
        header, *rows = table.findall(nodes.row)
        if any(len(cell.astext()) > _SENTENCE_LENGTH for row in rows for cell in row.children):
            table["classes"].append("sentences")
            for row in rows:
                for title, cell in zip(header.children, row.children, strict=True):
                    if isinstance(cell, nodes.entry) and cell.astext():
                        cell.insert(0, nodes.inline(text=title.astext(), classes=["column-title"]))


def _replace_dashes(_app: Sphinx, page: nodes.document) -> None:
    """Put a colon after each argument's name, where Sphinx puts two hyphens."""
    for text in list(page.findall(nodes.Text)):
        if text == " -- ":
            text.parent.replace(text, nodes.Text(": "))


def setup(app: Sphinx) -> None:
    """Register the functions above. Sphinx calls this."""
    app.connect("doctree-read", _label_cells)
    app.connect("doctree-read", _replace_dashes)
    app.add_html_math_renderer("mathml", (_write_formula, None), (_write_formula, None))
