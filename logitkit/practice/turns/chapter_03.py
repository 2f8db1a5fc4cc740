"""Keys to the "Your turn" exercises of chapter 3."""

import numpy as np

from logitkit.analysis.summary import predict
from logitkit.model.fitted import Model
from logitkit.practice import Choice, Difference, Key, Number, OddsRatio, Probability, turn
from logitkit.scoring.odds import logistic, logit


@turn(OddsRatio(), section="3.2")
def agree_vs_disagree(comfort_model: Model) -> Key:
    agree, disagree = comfort_model.coef[["tech_easy[T.Agree]", "tech_easy[T.Disagree]"]]
    return Key(
        np.exp(agree - disagree),
        wrong_reference=(np.exp(agree), "That is Agree against Neutral, the model's baseline."),
        subtracted_odds_ratios=(
            np.exp(agree) - np.exp(disagree),
            "You subtracted odds ratios. Subtract the coefficients, or divide the odds ratios.",
        ),
        added_coefficients=(
            np.exp(agree + disagree),
            "You added the coefficients. A comparison is their difference: mind the minus sign.",
        ),
    )


@turn(OddsRatio(), section="3.3")
def per_200_dollars(fraud_model: Model) -> Key:
    b = fraud_model.coef["transaction_amount"]
    return Key(
        np.exp(200 * b),
        per_unit=(np.exp(b), "That is for one dollar. Multiply the coefficient by the step first."),
        multiplied_odds_ratio=(
            200 * np.exp(b),
            "You multiplied the odds ratio by the step. Multiply the coefficient, inside the exp.",
        ),
        added_percentages=(
            1 + 200 * (np.exp(b) - 1),
            "You added up the percentage for each dollar. It compounds, as interest does.",
        ),
    )


@turn(OddsRatio(), section="3.5")
def younger_smoker(heart_model: Model) -> Key:
    smoking, age, cholesterol = heart_model.coef[["smk", "age", "chl"]] * [1, -15, 40]
    return Key(
        np.exp(smoking + age + cholesterol),
        mixed_directions=(
            np.exp(smoking - age + cholesterol),
            "The first man is younger, so his difference in age is negative.",
        ),
        left_one_out=(np.exp(smoking + age), "The two men also differ in cholesterol."),
        added_odds_ratios=(
            np.exp([smoking, age, cholesterol]).sum(),
            "You added odds ratios. They multiply: add on the scale of log odds.",
        ),
    )


@turn(Probability(within=0.002), section="3.6")
def foreign_risk(fraud_model: Model) -> Key:
    b = fraud_model.coef["is_foreign"]
    return Key(
        logistic(logit(0.03) + b),
        multiplied_probability=(
            0.03 * np.exp(b),
            "You multiplied a probability by an odds ratio. Turn it into odds first.",
        ),
        divided_by_4=(
            0.03 + b / 4,
            "Dividing by 4 works near a probability of one half. This one is far from that.",
        ),
        gave_the_change=(
            logistic(logit(0.03) + b) - 0.03,
            "That is the change. The question asks for the probability that it leads to.",
        ),
    )


@turn(Difference(), section="3.7")
def smoking_points(heart_model: Model) -> Key:
    men = heart_model.data
    smoked, never = (predict(heart_model, men.assign(smk=s))["probability"] for s in (1, 0))
    b, p = heart_model.coef["smk"], heart_model.fitted
    crude = men.groupby("smk")["chd"].mean()
    return Key(
        (smoked - never).mean(),
        divided_by_4=(b / 4, "That is the divide-by-4 bound, which is loose for a rare event."),
        crude_for_adjusted=(
            crude[1] - crude[0],
            "That compares the men who had smoked with the rest. Predict for each man both ways.",
        ),
        slope_for_category=(
            (b * p * (1 - p)).mean(),
            "That is a slope. For a 0/1 variable, take the difference between two predictions.",
        ),
    )


@turn(OddsRatio(), section="3.8")
def women_at_60(by_sex: Model) -> Key:
    women, product = by_sex.coef[["sex[T.F]", "age:sex[T.F]"]]
    return Key(
        np.exp(women + 60 * product),
        main_effect_alone=(np.exp(women), "That is the odds ratio at age 0. Add the interaction."),
        interaction_alone=(np.exp(60 * product), "Add the coefficient of `sex[T.F]` as well."),
        forgot_the_age=(np.exp(women + product), "Multiply the interaction by the age."),
    )


@turn(Number(within=0.05), section="3.9")
def peak_age(arch: Model) -> Key:
    _, linear, square = arch.coef
    return Key(
        -linear / (2 * square),
        forgot_the_2=(-linear / square, "The slope of age squared is *twice* the age."),
        wrong_sign=(linear / (2 * square), "Check the sign when you move a term across."),
    )


@turn(Choice("a", "b", "c"), section="3.11")
def fair_sentence() -> Key:
    return Key(
        "c",
        claims_a_cause=("a", "That says what a change would bring about. Nothing was changed."),
        odds_as_risk=("b", '"Times as likely" describes a ratio of probabilities, not of odds.'),
    )
