"""Keys to the "Your turn" exercises of chapter 1."""

import numpy as np
import pandas as pd

from logitkit.practice import Key, OddsRatio, Probability, RiskRatio, turn
from logitkit.scoring.odds import odds


@turn(Probability(), section="1.2")
def share_of_women(gss: pd.DataFrame) -> Key:
    woman, comfortable = gss["sex"] == "Female", gss["aidrive_comfort"] == 1
    return Key(
        comfortable[woman].mean(),
        whole_sample=(comfortable.mean(), "That is the share for everyone. Keep only the women."),
        wrong_group=(comfortable[~woman].mean(), "That is the share among the men."),
        reversed_condition=(
            woman[comfortable].mean(),
            "That is the share of comfortable people who are women. Divide by the number of women.",
        ),
        joint_share=(
            (woman & comfortable).mean(),
            "You divided by everyone in the survey. Divide by the number of women.",
        ),
    )


@turn(Probability(within=0.002), section="1.3")
def after_doubling() -> Key:
    return Key(
        8 / 9,
        doubled_probability=(1.6, "You doubled the probability. Turn it into odds first."),
        doubled_as_odds=(1.6 / 2.6, "0.8 is a probability. Turn it into odds before you double."),
    )


@turn(Probability(), section="1.4")
def p_complication() -> Key:
    return Key(
        1 / (1 + np.exp(2)),
        base_ten=(1 / 101, "Log odds use the natural logarithm. Undo it with `np.exp`, not 10."),
    )


@turn(OddsRatio(), section="1.6")
def agree_vs_disagree(gss: pd.DataFrame) -> Key:
    p = gss.groupby("tech_easy", observed=True)["aidrive_comfort"].mean()
    return Key(
        odds(p["Agree"]) / odds(p["Disagree"]),
        risk_ratio_for_odds_ratio=p["Agree"] / p["Disagree"],
        wrong_reference=(
            odds(p["Agree"]) / odds(p["Neutral"]),
            "That has Neutral as the reference. Divide by the odds among those who disagree.",
        ),
    )


@turn(RiskRatio(), section="1.7")
def risk_ratio() -> Key:
    new_odds = 3 * odds(0.3)
    new_risk = new_odds / (1 + new_odds)
    return Key(
        new_risk / 0.3,
        odds_ratio_for_risk_ratio=3,
        new_risk=(new_risk, "That is the risk on the new drug. Divide it by the old risk."),
        multiplied_risk=(
            3 * 0.3,
            "That multiplies the risk by the odds ratio, which multiplies odds. Turn the risk into "
            "odds first, and end by dividing the new risk by the old.",
        ),
        odds_over_risk=(new_odds / 0.3, "Turn the new odds back into a risk before you divide."),
    )


@turn(OddsRatio(), section="1.8")
def women_vs_men(voters: pd.DataFrame) -> Key:
    yes = voters["vote"] == "Y"
    crude = yes.groupby(voters["sex"], observed=True).mean()
    p = yes[voters["education"] == "S"].groupby(voters["sex"], observed=True).mean()
    return Key(
        odds(p["F"]) / odds(p["M"]),
        risk_ratio_for_odds_ratio=p["F"] / p["M"],
        crude_for_adjusted=(
            odds(crude["F"]) / odds(crude["M"]),
            "That is the crude odds ratio. First keep only the voters with secondary education.",
        ),
    )
