"""What a user means by a name: a term, a coefficient or a variable, however it is spelt."""

from typing import Any, NamedTuple

from logitkit.errors import LogitkitError, suggestion, ticked
from logitkit.formula.design import Design
from logitkit.formula.parsing import R_OPERATORS, TOKEN


class Named(NamedTuple):
    """A name as logitkit spells it, the terms in which it lies, and its columns of the design."""

    label: Any
    terms: list[str]
    columns: list[int]


def resolve(design: Design, name: Any, unknown: str = "The model has no term `{}`.") -> Named:
    """Look among the terms, then the coefficients, then the variables."""
    known = {
        variable: Named(variable, homes := design.terms_with(variable), design.positions(homes))
        for variable in design.variables
    }
    known |= {factor.label: Named(factor.label, [], []) for factor in design.offsets}
    owner = {j: [label] for label, term in design.terms.items() for j in term.positions}
    known |= {label: Named(label, owner.get(j, []), [j]) for j, label in enumerate(design.columns)}
    known |= {label: Named(label, [label], term.positions) for label, term in design.terms.items()}
    for spell in (str, lambda text: _spelling(design, text)):
        wanted = spell(name)
        for label, found in known.items():
            if spell(label) != wanted:
                continue
            if not found.columns:
                raise LogitkitError(
                    f"`{name}` is only in the offset, which has no coefficient. To compare two of "
                    "its values, use lk.contrast."
                )
            return found
    raise LogitkitError(f"{unknown.format(name)} {suggestion(name, known)}")


def find_coefficient(design: Design, name: Any) -> int:
    """The position of one coefficient. A term or variable that has only one will do."""
    found = resolve(design, name)
    if len(found.columns) > 1:
        choices = ticked([design.columns[j] for j in found.columns[:6]])
        raise LogitkitError(f"`{name}` has several coefficients. Name one of {choices}.")
    return found.columns[0]


def find_variable(design: Design, name: Any) -> Any:
    """A column of the data that the model uses. `factor(x)` will do for `x`."""
    if name in design.variables:
        return name
    found = resolve(design, name, "`{}` is not a predictor in this model.")
    if found.label in design.variables:
        return found.label
    term = design.terms.get(found.label)
    if term and len(term.factors) == 1 and term.factors[0].expression.is_declared_factor:
        return term.variables[0]
    inside = [variable for label in found.terms for variable in design.terms[label].variables]
    raise LogitkitError(
        f"`{name}` is not a column of the data. Name one of {ticked(inside or design.variables)}."
    )


def _spelling(design: Design, name: object) -> list[str]:
    """The same for I(age^2) and I(age ** 2), and for a:b and b:a."""
    text = _squeezed(name)
    for factor in design.factors:
        if not factor.expression.is_column:
            text = text.replace(_squeezed(factor.expression.text), _squeezed(factor.label))
    return sorted(text.split(":"))


def _squeezed(name: object) -> str:
    bare = "".join(
        token["quoted"] or token["ticked"] or token[0] for token in TOKEN.finditer(str(name))
    )
    text = "".join(R_OPERATORS.get(token[0], token[0]) for token in TOKEN.finditer(bare))
    return text.replace(" ", "").replace('"', "'")
