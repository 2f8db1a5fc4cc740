"""Keys to the "Your turn" exercises of chapter 9."""

import numpy as np
import pandas as pd

from logitkit.analysis.summary import predict
from logitkit.model.fitted import Model
from logitkit.model.fitting import fit
from logitkit.practice import Key, Number, OddsRatio, Probability, turn
from logitkit.scoring.classification import Confusion


@turn(OddsRatio(), section="9.3")
def term_odds_ratio(train: pd.DataFrame) -> Key:
    def ratio(formula: str) -> float:
        return np.exp(fit(formula, train).coef["term[T.60 months]"])

    return Key(ratio("bad ~ term + log(int_rate)"), crude_for_adjusted=ratio("bad ~ term"))


@turn(Probability(), section="9.6")
def p_new_loan(model: Model) -> Key:
    def probability(**changes: object) -> float:
        loan = {"int_rate": 18, "term": "36 months", "inq_last_6mths": 1, "open_il_12m": 2}
        return predict(model, pd.DataFrame([loan | changes]))["probability"].iloc[0]

    return Key(
        probability(),
        logged_twice=(
            probability(int_rate=np.log(18)),
            "Give the rate as 18, in per cent. The formula takes the logarithm for you.",
        ),
        wrong_term=(probability(term="60 months"), 'Three years is the level "36 months".'),
        swapped_counts=(
            probability(inq_last_6mths=2, open_il_12m=1),
            "The counts are swapped: `inq_last_6mths` is 1 and `open_il_12m` is 2.",
        ),
    )


@turn(Number(within=0.0005), section="9.7")
def break_even(rule: Confusion) -> Key:
    spent, at_stake = 40 * (rule.tp + rule.fp), 10_000 * rule.tp
    return Key(
        spent / at_stake,
        percent_for_proportion=100 * spent / at_stake,
        one_in=(at_stake / spent, 'That is the n of "one in n". Give the proportion, 1 / n.'),
        only_false_alarms=(
            40 * rule.fp / at_stake,
            "Calls to the loans that go bad cost 40 dollars too. Count every call.",
        ),
        every_bad_loan=(
            spent / (10_000 * (rule.tp + rule.fn)),
            "Only a bad loan that was called can be rescued. Leave out those the rule missed.",
        ),
    )


@turn(Number(), section="9.7")
def large_loan_threshold() -> Key:
    loss = 0.6 * 30_000
    return Key(
        40 / (loss / 20),
        percent_for_proportion=100 * 40 / (loss / 20),
        always_rescued=(40 / loss, "A call rescues only one bad loan in twenty, so it saves less."),
        whole_loan_lost=(40 / (30_000 / 20), "A bad loan loses 60% of the amount, not all of it."),
        cost_counted_twice=(
            40 / (40 + loss / 20),
            "A missed call forgoes the saving less the 40 dollars, so divide by the saving alone.",
        ),
    )


@turn(OddsRatio(), section="9.11")
def per_100_metres(data: pd.DataFrame) -> Key:
    def slope(rows: pd.DataFrame) -> float:
        return fit("switch ~ distance", rows).coef["distance"]

    clean = slope(data)
    return Key(
        np.exp(100 * clean),
        code_as_distance=(
            np.exp(100 * slope(data.fillna({"distance": -99}))),
            "That treats -99 as a distance. Use the rows read with `missing=[-99]`.",
        ),
        per_metre=(np.exp(clean), "That is for one metre. Multiply the coefficient by 100 first."),
        multiplied_ratio=(
            100 * np.exp(clean),
            "Multiply the coefficient by 100 before you exponentiate, not the odds ratio after.",
        ),
    )
