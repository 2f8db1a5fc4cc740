"""Keys to the "Your turn" exercises of chapter 7."""

import pandas as pd

from logitkit.analysis.summary import predict
from logitkit.model.fitted import Model
from logitkit.practice import Key, Number, Probability, turn
from logitkit.scoring.curves import precision_recall, roc
from logitkit.scoring.cutpoints import thresholds


@turn(Probability(), section="7.1")
def best_sensitivity(y: pd.Series, p: pd.Series) -> Key:
    rows = thresholds(y, p)
    return Key(
        rows["sensitivity"][rows["specificity"] >= 0.8].max(),
        false_positive_rate_for_specificity=(
            rows["sensitivity"][rows["false_positive_rate"] <= 0.8].max(),
            "That allows a false positive rate of 80%. A specificity of 80% allows only 20%.",
        ),
        threshold_for_specificity=(
            (p[y == 1] >= 0.8).mean(),
            "That is the sensitivity at a threshold of 0.8. The limit is on the specificity.",
        ),
        wrong_side=(1, "That flags everyone. Keep the rows whose specificity is at least 0.8."),
    )


@turn(Probability(within=0.004), section="7.2")
def grade_auc() -> Key:
    wins, ties, pairs = 9, 2, 12
    return Key(
        (wins + ties / 2) / pairs,
        ties_as_losses=(wins / pairs, "You gave nothing for the ties. Each counts as one half."),
        ties_as_wins=((wins + ties) / pairs, "You counted ties as wins. Each is worth one half."),
        ties_dropped=(wins / (pairs - ties), "Keep the tied pairs, and count each as one half."),
    )


@turn(Probability(labels=["low", "high"]), section="7.3")
def auc_interval(model: Model, test: pd.DataFrame) -> Key:
    p = predict(model, test)["probability"]
    new, own = roc(test["switch"], p), roc(model.events, model.fitted)
    classes = roc(test["switch"], p >= 0.5)
    return Key(
        [new.conf_low, new.conf_high],
        training_rows_for_test_rows=[own.conf_low, own.conf_high],
        classes_for_probabilities=(
            [classes.conf_low, classes.conf_high],
            "That comes from predicted classes. The curve needs the probabilities.",
        ),
    )


@turn(Number(within=0.5), section="7.5")
def best_total(y: pd.Series, p: pd.Series) -> Key:
    rows = thresholds(y, p)
    tp, fp, fn = rows["tp"], rows["fp"], rows["fn"]
    return Key(
        (3 * tp - 7 * fp).max(),
        free_when_it_works=(
            (10 * tp - 7 * fp).max(),
            "A voucher that works must still be paid for. Take its cost off the 10 dollars.",
        ),
        old_gain=(
            (6 * tp - 7 * fp).max(),
            "The dearer voucher changes a true positive's worth too.",
        ),
        gave_the_threshold=(
            rows["threshold"][(3 * tp - 7 * fp).idxmax()],
            "That is the best threshold. The question asks what it earns.",
        ),
        counted_twice=(
            (3 * tp - 7 * fp - 3 * fn).max(),
            "You charged for missed customers too, which counts them twice. They are worth 0.",
        ),
    )


@turn(Probability(within=0.0003), section="7.6")
def break_even() -> Key:
    return Key(
        20 / (20 + 480),
        free_when_it_works=(
            20 / (20 + 500),
            "Nearly. A true positive pays for the test too, so a miss is less than 500 worse.",
        ),
        costs_swapped=(
            480 / (20 + 480),
            "The costs are swapped. A dear miss should make the threshold low.",
        ),
        odds_for_probability=(20 / 480, "Those are the odds at the threshold. Give a probability."),
    )


@turn(Number(within=0.05), section="7.8")
def times_baseline(fraud: pd.Series, p_fraud: pd.Series) -> Key:
    curve = precision_recall(fraud, p_fraud)
    return Key(
        curve.average_precision / fraud.mean(),
        half_as_baseline=(
            curve.average_precision / 0.5,
            "One half is the baseline of the AUC. Here it is the share of frauds.",
        ),
        other_area=(
            curve.area / fraud.mean(),
            "That uses the Davis-Goadrich area. The question asks for the average precision.",
        ),
        not_divided=(curve.average_precision, "Now divide that by the baseline."),
    )
