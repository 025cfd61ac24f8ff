"""The reference of the Python API: the docstrings of the names that docs/api.md makes public.

Sphinx's autodoc is not used, because it would show private attributes, and would spell out aliases
such as `Floats` until a signature could not be read.
"""

import ast
import inspect
import pkgutil
import re
import textwrap
from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import pydantic
from sphinx.ext.napoleon import Config
from sphinx.ext.napoleon.docstring import GoogleDocstring

from website import markdown

INDEX = "api/index.md"
# The second setting escapes the underscore of a name such as `if_`.
_NAPOLEON: Any = Config(napoleon_use_rtype=False, strip_signature_backslash=True)
_ATTRIBUTES = re.compile(r"^Attributes:\n((?: +.*\n?)+)", re.MULTILINE)
_ENTRY = re.compile(r"^    (\w+): (.*(?:\n {8}.*)*)", re.MULTILINE)


@dataclass(frozen=True)
class PublicName:
    """A name in the table of docs/api.md.

    Attributes:
        members: The names of its public attributes and methods.
        note: The table's last column, as Markdown.
    """

    module: str
    name: str
    members: list[str]
    note: str

    @property
    def value(self) -> Any:
        """The class, function or constant."""
        return pkgutil.resolve_name(f"{self.module}:{self.name}")


def pages(api_page: str) -> dict[str, str]:
    """Return the text of an overview and of a page for each module, by path.

    Args:
        api_page: The text of docs/api.md, with its links leading to the site's pages.
    """
    modules: dict[str, list[PublicName]] = defaultdict(list)
    for names, members, note in re.findall(r"^\| (`mutant_.*?) \|(.*?)\|(.*)\|", api_page, re.M):
        for full_name in re.findall(r"`([\w.]+)`", names):
            module, _, name = full_name.rpartition(".")
            public = PublicName(module, name, re.findall(r"`(\w+)`", members), note.strip())
            modules[module].append(public)
    paths = {module: f"api/{module}.md" for module in modules}
    rows = [
        (f"[`{module}`](/{path})", _summary(pkgutil.resolve_name(module)))
        for module, path in paths.items()
    ]
    overview = [
        "# Python API",
        "These pages describe every public class and function, with its arguments. "
        "[The public API](/api.md) says what stays the same from one release to the next.",
        markdown.table(["Module", "What it holds"], rows),
        markdown.navigation(paths.items()),
    ]
    texts = {paths[module]: _module_page(module, names) for module, names in modules.items()}
    return {INDEX: "\n\n".join(overview), **texts}


def link_names(api_page: str) -> str:
    """Make each name in the table of docs/api.md a link to its entry in the reference."""
    return re.sub(
        r"^\| `mutant_.*? \|",
        lambda cell: re.sub(r"`[\w.]+`", r"{py:obj}\g<0>", cell[0]),
        api_page,
        flags=re.MULTILINE,
    )


def _summary(value: Any) -> str:
    """Return the first sentence of a docstring. A constant has none."""
    if not (inspect.ismodule(value) or inspect.isfunction(value) or _is_class(value)):
        return ""
    return re.split(r"(?<=\.)\s", inspect.getdoc(value) or "")[0].replace("\n", " ")


def _is_class(value: Any) -> bool:
    return inspect.isclass(value) and value.__module__.startswith("mutant_")


def _module_page(module: str, names: list[PublicName]) -> str:
    rows = [
        (f"{{py:obj}}`~{module}.{public.name}`", _summary(public.value), public.note)
        for public in names
    ]
    entries = [f".. py:currentmodule:: {module}\n", *map(_entry, names)]
    blocks = [
        f"# {markdown.escape(module)}",
        _summary(pkgutil.resolve_name(module)),
        markdown.table(["Name", "What it is", "Notes"], rows),
        markdown.fenced("{eval-rst}", "\n".join(entries)),
    ]
    return "\n\n".join(blocks)


def _directive(kind: str, signature: str, body: str) -> str:
    """Write a directive of Sphinx's Python domain, in reStructuredText."""
    return f".. py:{kind}:: {signature}\n\n{textwrap.indent(body, '   ')}\n"


def _restructured(docstring: str) -> str:
    """Convert a Google docstring, and turn its mentions of the manual's pages into links."""
    linked = re.sub(r"\bdocs/([\w/-]+)\.md", r":doc:`/\1`", docstring)
    text = str(GoogleDocstring(linked, _NAPOLEON))
    # Outside code, the star of a shape such as (rows, *shape) would start an emphasis.
    return re.sub(r"(`.*?`|>>> .*)|(?<=, )\*(?=\w)", lambda match: match[1] or r"\*", text)


def _entry(public: PublicName) -> str:
    value = public.value
    if _is_class(value):
        return _class_entry(public)
    if inspect.isfunction(value):
        docstring = _restructured(inspect.getdoc(value) or "")
        return _directive("function", public.name + _signature(value), docstring)
    return _directive("data", public.name, f".. code-block:: python\n\n   {value!r}\n")


def _signature(function: Any) -> str:
    """Return a function's parameters and return type as its source code has them."""
    definition = ast.parse(textwrap.dedent(inspect.getsource(function))).body[0]
    assert isinstance(definition, ast.FunctionDef)
    for parameters in (definition.args.posonlyargs, definition.args.args):
        parameters[:] = [each for each in parameters if each.arg not in ("self", "cls")]
    text = f"({ast.unparse(definition.args)})"
    if definition.returns and definition.name != "__init__":
        text += f" -> {ast.unparse(definition.returns)}"
    # Both games have these classes, and Sphinx must be told which to link to.
    package = "mutant_env.wasteland" if ".wasteland" in function.__module__ else "mutant_env"
    return re.sub(r"(?<![\w.])(Rules|Game|LogEntry)\b", rf"~{package}.\1", text)


def _class_entry(public: PublicName) -> str:
    value = public.value
    docstring = inspect.getdoc(value) or ""
    attributes = {
        name: " ".join(meaning.split())
        for section in _ATTRIBUTES.findall(docstring)
        for name, meaning in _ENTRY.findall(section)
    }
    docstring = _ATTRIBUTES.sub("", docstring)
    signature, members = "", public.members
    if issubclass(value, pydantic.BaseModel):
        signature = _model_signature(value)
        members = [member for member in members if member not in value.model_fields]
        if "\nArgs:\n" not in docstring:
            docstring += "\n\nArgs:\n" + "".join(
                f"    {name}: {field.description or attributes[name]}\n"
                for name, field in value.model_fields.items()
            )
    elif "Only returned" not in public.note and _has_constructor(value):
        signature = _signature(value.__init__)
        docstring += "\n\n" + inspect.cleandoc(value.__init__.__doc__ or "")
    bases = [base for base in value.__mro__[1:] if _is_worth_naming(base)]
    if bases:
        summary, _, rest = docstring.partition("\n\n")
        docstring = f"{summary}\n\nIt is a subclass of :py:class:`.{bases[0].__name__}`.\n\n{rest}"
    body = [_restructured(docstring)]
    body += [_member_entry(value, member, attributes) for member in members]
    kind = "exception" if issubclass(value, Exception) else "class"
    return _directive(kind, public.name + signature, "\n".join(body))


def _is_worth_naming(base: type) -> bool:
    """Whether a base class is public, or one of Python's exceptions."""
    package = base.__module__.partition(".")[0]
    if package == "builtins":
        return issubclass(base, Exception)
    return package.startswith("mutant_") and base.__name__ in pkgutil.resolve_name(package).__all__


def _has_constructor(owner: Any) -> bool:
    """Whether a class has an `__init__` that is written out in our source."""
    constructor = owner.__init__
    return (
        inspect.isfunction(constructor)
        and constructor.__module__.startswith("mutant_")
        and constructor.__code__.co_filename.endswith(".py")
    )


def _model_signature(model: type[pydantic.BaseModel]) -> str:
    """List a model's keys, with those defaults that are plain values."""
    keys = []
    for name, field in model.model_fields.items():
        is_plain = isinstance(field.default, str | int | float | tuple | None)
        default = repr(field.default) if is_plain else "..."
        keys.append(name if field.is_required() else f"{name}={default}")
    return f"(*, {', '.join(keys)})"


def _member_entry(owner: type, name: str, attributes: dict[str, str]) -> str:
    member = inspect.getattr_static(owner, name, None)
    if inspect.isfunction(member) or isinstance(member, classmethod | staticmethod):
        method = getattr(owner, name)
        kind = "method" if inspect.isfunction(member) else type(member).__name__
        docstring = _restructured(inspect.getdoc(method) or "")
        return _directive(kind, name + _signature(method), docstring)
    meaning = attributes.get(name) or (inspect.getdoc(member) if member else None)
    if not meaning:
        raise LookupError(f"no docstring describes the public attribute {owner.__name__}.{name}")
    return _directive("attribute", name, _restructured(meaning))
