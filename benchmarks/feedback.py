"""Count how often a check names the cause of a wrong answer, and how often it names another.

    python benchmarks/feedback.py held_out           # or development; --ids 6 by default
    python benchmarks/feedback.py development --show # every message, under its true cause
    python benchmarks/feedback.py held_out --solutions OTHER/solutions

The answers in `wrong_answers/` are model-written and model-labelled, not students' work. Each is
run on several ids. A diagnosis counts as the true cause when the same one is given for at least
half of the ids, as a chance match is not. `judged.toml` overrules that wherever a reading of the
message beside the cause showed otherwise.
"""

import argparse
import contextlib
import io
import json
import time
import tomllib
import warnings
from collections import Counter, defaultdict
from pathlib import Path

from logitkit.practice.marking import Marker

HERE = Path(__file__).parent
OUTCOMES = ["named", "hedged", "unnamed", "hedged falsely", "named falsely", "full marks"]
NO_CAUSE = (None, "out_of_range", "wrong_form", "not_a_number", "function_raised")


def load(name):
    return tomllib.loads((HERE / "wrong_answers" / f"{name}.toml").read_text(encoding="utf-8"))


def parts(folder):
    """Give an assignment's set-up, the other code that students are given, and its test cells."""
    (path,) = folder.glob("*.ipynb")
    given, tests = {}, {}
    for cell in json.loads(path.read_text(encoding="utf-8"))["cells"]:
        role, source = cell["metadata"].get("nbgrader", {}), "".join(cell["source"])
        if cell["cell_type"] == "code" and role.get("locked") and not role["grade"]:
            given[role["grade_id"]] = source
        elif role.get("grade") and not role["solution"]:
            tests[role["grade_id"].replace("-", "_")] = source
    return given["set-up"], "\n".join(given.values()), tests


def answered(name, edits, routes, test_cell, names):
    """Run a route with some edits. None means an error, which a student would not hand in."""
    # The answers were written to the first release's wording of each question.
    sign, *update = routes.get("reworded", {}).get(name, [""])
    code, scope = routes[name], dict(names)
    for old, new in [*edits, *(update if sign in test_cell else [])]:
        code = code.replace(old, new)
    with contextlib.suppress(Exception):
        exec(code, scope)
    return scope.get(name)


def verdicts(folder, answers, routes, ids):
    """Mark each answer for each id. Yield its question, kind, cause, verdict and seconds."""
    set_up, given, tests = parts(folder)
    for student in ids:
        marker, names = Marker(set_up, student), {"student_id": student}
        with contextlib.redirect_stdout(io.StringIO()):
            exec(given, names)
        for name, variants in answers.items():
            marker.mark(tests[name], {})
            question = marker.work.questions[name]
            for kind, cause, *edits in variants:
                value = answered(name, edits, routes, tests[name], names)
                if value is None:
                    continue
                record = question.record(value)
                start = time.process_time()
                verdict = marker.mark(tests[name], {name: record})
                assert verdict.status != "fault", verdict.detail
                yield name, kind, cause, verdict, time.process_time() - start
            marker.mark(tests[name], {})  # so that nothing is carried into the next question


def outcome(verdict, others, judged):
    if verdict.status == "right":
        return "full marks"
    hedged = "what you would get if" in verdict.message
    if verdict.mistake in NO_CAUSE:
        return "unnamed"
    wrong = [other.mistake for other in others if other.status == "wrong"]
    is_true = wrong.count(verdict.mistake) >= max(2, len(wrong) / 2)
    if judged.get(verdict.mistake, judged.get("*", is_true)):
        return "hedged" if hedged else "named"
    return "hedged falsely" if hedged else "named falsely"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("answers", choices=["development", "held_out"])
    parser.add_argument("--ids", type=int, default=6)
    parser.add_argument("--solutions", type=Path, default=HERE.parent / "solutions")
    parser.add_argument("--only", default="", help="the start of an assignment's name")
    parser.add_argument("--show", action="store_true")
    options = parser.parse_args()
    warnings.simplefilter("ignore")

    ids, routes, judged = [f"b{n}" for n in range(options.ids)], load("routes"), load("judged")
    found, seconds = defaultdict(list), []
    for assignment, answers in load(options.answers).items():
        if assignment.startswith(options.only):
            folder = options.solutions / assignment
            for *answer, verdict, took in verdicts(folder, answers, routes[assignment], ids):
                found[*answer].append(verdict)
                seconds.append(took)

    counts, sizes = defaultdict(Counter), Counter()
    for (name, kind, cause), marked in found.items():
        overruled = judged.get(name, {}).get(cause, {})
        results = [outcome(verdict, marked, overruled) for verdict in marked]
        for group in [kind] + ["all untidy"] * (kind not in ("textbook", "fair")):
            counts[group].update(results)
            sizes[group] += 1
        if options.show:
            print(f"{name} ({kind}): {cause}")
            messages = {(r, v.mistake): v.message for r, v in zip(results, marked, strict=True)}
            tally = Counter((r, v.mistake) for r, v in zip(results, marked, strict=True))
            for (result, mistake), n in tally.most_common():
                said = f" [{mistake}] {messages[result, mistake]}" if mistake else ""
                print(f"    {n} {result}{said}")

    print(f"\n{'':12}answers" + "".join(f"{name:>16}" for name in OUTCOMES))
    for group, count in sorted(counts.items()):
        shares = "".join(f"{count[name] / count.total():16.1%}" for name in OUTCOMES)
        print(f"{group:12}{sizes[group]:7}{shares}")
    mean = sum(seconds) / len(seconds)
    print(f"Marking one answer took {1000 * mean:.0f} ms, and {1000 * max(seconds):.0f} at most.")


if __name__ == "__main__":
    main()
