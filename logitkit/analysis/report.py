"""The table that a journal wants: counts, and crude and adjusted odds ratios, for every term."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from logitkit.analysis.report_fits import Fit, counted, named_fits
from logitkit.analysis.report_layout import ALL_OUTCOMES, Report
from logitkit.analysis.report_terms import Block, Wording, blocks_of
from logitkit.arguments import check_count, critical_value
from logitkit.errors import LogitkitError

_FIGURES = ["estimate", "conf_low", "conf_high", "p_value"]


def report(
    model: Any,
    *,
    labels: Mapping[str, str] | None = None,
    levels: Mapping[str, Mapping[Any, str]] | None = None,
    per: Mapping[str, Any] | None = None,
    crude: bool = True,
    method: str | None = None,
    level: float = 0.95,
    digits: int = 2,
) -> Report:
    """Tabulate counts, crude and adjusted odds ratios and a test for each term, with a note.

    Parameters
    ----------
    model
        A fitted model, or a list or dict of models on the same rows, to be set side by side.
        statsmodels' ordinal, multinomial, conditional and GEE fits will do.
    labels
        Your names for terms and for the outcome, as in `{"age": "Age"}`.
    levels
        Your names for their values, as in `{"sex": {"F": "Women", "M": "Men"}}`.
    per
        The step for a numeric term, alone or with its words: `{"age": (10, "10 years")}`.
    crude
        Also fit each term alone, on the same rows and in the same way.
    method, level
        As in `odds_ratio`. Wald's intervals come with Wald's tests, and "profile" intervals with
        likelihood-ratio tests.
    digits
        Decimals of an odds ratio. A row gets more where these would hide its interval.

    Returns
    -------
    Report
        With `.table`, `.note` and `.save("table.docx")`. `plots.odds_ratios` draws it.

    Examples
    --------
    >>> import logitkit as lk
    >>> model = lk.fit("switch ~ distance + association", lk.load("wells"))
    >>> found = lk.report(model, per={"distance": (100, "100 m")})
    >>> found.table.loc["Adjusted", "estimate"].dropna().round(2).to_dict()
    {('distance', ''): 0.54, ('association', 'no'): 1.0, ('association', 'yes'): 0.86}
    """
    critical_value(level)
    check_count("digits", digits, 1, 8)
    fits = named_fits(model, method)
    if crude and "Crude" in fits:
        raise LogitkitError('"Crude" names the columns that the report adds. Pass crude=False.')
    blocks = {name: blocks_of(fit) for name, fit in fits.items()}
    first = next(iter(fits.values()))
    # A term that several models have is counted, and fitted alone, as the first of them has it.
    every: dict[str, Block] = {}
    for block in (block for found in blocks.values() for block in found):
        every.setdefault(block.name, block)
    if not every:
        raise LogitkitError("The model has no predictors, so there is no odds ratio to report.")
    wording = Wording(sum(blocks.values(), []), labels, levels, per)
    if list(fits) == ["Adjusted"] and len(every) == 1:  # there is nothing to adjust for
        blocks = {"Crude": blocks["Adjusted"]}
    elif crude:
        alone = [block for block in every.values() if not block.entangled]
        blocks = {"Crude": [blocks_of(block.fit.only(block.terms))[0] for block in alone]} | blocks
    blocks = {name: found for name, found in blocks.items() if found}

    outcomes = [ALL_OUTCOMES] * (len(first.events) > 1) + list(first.events)
    rows: dict[tuple, dict] = {}
    for outcome in outcomes:
        for name in every:
            for block in (b for found in blocks.values() for b in found if b.name == name):
                for key, row in _counts(block, outcome, wording):
                    rows.setdefault(key, row)
    index = pd.MultiIndex.from_tuples(rows, names=["outcome", "term", "level"])
    estimates = {}
    for name, found in blocks.items():
        tables = {fit: fit.coefficients(level) for fit in {block.fit for block in found}}
        pairs = [(block, outcome) for block in found for outcome in outcomes]
        cells = dict(c for b, o in pairs for c in _ratios(b, o, tables[b.fit], wording))
        estimates[name] = pd.DataFrame(
            [cells.get(key, {"kind": ""}) for key in rows], index, ["kind", *_FIGURES]
        )

    values = [wording.value(first.response, outcome) for outcome in first.outcomes]
    event = first.event(wording.labels.get(first.response, first.response), values)
    sections = {o: f"{wording.value(first.response, o)} against {values[0]}" for o in outcomes}
    sections |= {ALL_OUTCOMES: "All outcomes together", "": ""}
    note = _note(fits, blocks, event, values, wording, level)
    counts = pd.DataFrame(list(rows.values()), index, ["label", "n", "events", "share"])
    kinds = {"Wald" if fit.method == "wald" else fit.method for fit in fits.values()}
    errors = "; ".join(
        dict.fromkeys(filter(None, (f.model.estimates.errors for f in fits.values())))
    )
    errors += " when adjusted" * (len(blocks) > len(fits) and first.model.estimates.df < np.inf)
    about = event, " or ".join(sorted(kinds)), errors, level, digits
    return Report(counts, estimates, sections, note, *about)


def _counts(block: Block, outcome: Any, wording: Wording) -> Iterator[tuple[tuple, dict]]:
    levels, groups = block.groups
    totals = counted(block.fit, outcome, groups).to_dict("records")
    whole = {} if levels or outcome == ALL_OUTCOMES else totals[0]
    label = wording.term(block, stepped=outcome != ALL_OUTCOMES)
    yield (outcome, block.name, ""), {"label": label} | whole
    for value, total in zip(levels * (outcome != ALL_OUTCOMES), totals, strict=False):
        label = wording.value(block.name, value)
        yield (outcome, block.name, str(value) or " "), {"label": label} | total


def _ratios(block: Block, outcome: Any, table: dict, wording: Wording) -> Iterator[tuple]:
    """Each row's figures, and its `kind`: a "ratio", the "reference", or "none" to be had."""
    fit, head = block.fit, (outcome, block.name, "")
    if outcome == ALL_OUTCOMES:
        yield head, {"kind": "", "p_value": fit.test(block.tested, list(fit.events))}
    elif not block.single:
        # With no intercept, a factor's coefficients being 0 is not its levels being alike.
        term = fit.model.design.terms[block.terms[0]]
        from_zero = len(term.factors) == 1 and term.factors[0].levels and term.every_level[0]
        p_value = np.nan if from_zero else fit.test(block.tested, [outcome])
        yield head, {"kind": "none", "p_value": p_value}
    else:
        rows, levels = table[outcome, block.terms[0]], block.groups[0]
        p_value = rows[0, 3] if len(rows) == 1 else fit.test(block.tested, [outcome])
        keys = [(outcome, block.name, str(value) or " ") for value in levels]
        if levels:
            yield head, {"kind": "", "p_value": p_value}
            yield keys[0], {"kind": "reference", "estimate": 1.0}
        step = 1 if levels else wording.steps.get(block.name, (1,))[0]
        for key, (b, low, high, p) in zip(keys[1:] or [head], rows, strict=True):
            with np.errstate(over="ignore"):
                ratios = np.exp([step * b, *sorted([step * low, step * high])])
            yield key, dict(zip(_FIGURES, [*ratios, p], strict=True), kind="ratio")


def _note(
    fits: dict[str, Fit], blocks: dict, event: str, values: list, wording: Wording, level: float
) -> str:
    first, shown = next(iter(fits.values())), [b for found in blocks.values() for b in found]
    if first.kind in ("OrderedModel", "MNLogit"):
        sizes = zip(values, np.bincount(first.model.y), strict=True)
        total = "; rows with each outcome: " + ", ".join(f"{v} ({n:,})" for v, n in sizes)
    else:
        total = f" ({first.events[''].sum():,.0f} of {first.trials.sum():,.0f})"
    lines = [f"Event: {event}{total}.", first.rows_used(wording.labels)]
    if len(hows := {fit.how(level) for fit in fits.values()}) == 1:
        lines += [f"{hows.pop()}."]
    else:
        lines += [f"{name}: {fit.how(level)}." for name, fit in fits.items()]
    lines += ["Each p-value tests a whole term."]
    if "Crude" in blocks and "Crude" not in fits:
        like = f", fitted like {next(iter(fits))}" * bool(hows)
        like += ", with its own degrees of freedom" * (first.model.estimates.df < np.inf)
        lines += [f"Crude: each term alone, on the same rows{like}."]
    if set(blocks) != {"Crude"}:
        one = list(fits) == ["Adjusted"]
        lines += [
            "Adjusted: for all the other terms." if one else "Each model has the terms shown."
        ]
    if any(b.single and not b.groups[0] and b.name not in wording.steps for b in shown):
        lines += ["Where a number has no stated step, its odds ratio is for a rise of 1."]
    if dashed := [block for block in shown if not block.single]:
        forms = dict.fromkeys(" + ".join(block.terms) for block in dashed)
        lines += [f"A dash marks a term with no single odds ratio: {'; '.join(forms)}."]
    if any(block.tested != block.terms for block in shown):
        lines += ["A variable's test includes its interactions."]
    if (first.weights != 1).any():
        lines += ["Counts are unweighted, and percentages weighted."]
    return " ".join(lines)
