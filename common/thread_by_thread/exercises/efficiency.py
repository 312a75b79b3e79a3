"""Judges the third part of a grade: counts, required features, and time beside the solution's."""

from collections import defaultdict
from dataclasses import dataclass

from ..toolchain.counts import Launch
from ..toolchain.prediction import LaunchTime
from ..toolchain.report import Location, Report
from . import budget
from .budget import BUDGET_THREADS
from .cases import Role, describe_sizes
from .exercise import Exercise, Speed
from .features import FEATURES, is_used
from .messages import own_files, quote
from .program import Run
from .source_text import Source
from .toolchains import CARD
from .trials import Trial, Trials, own_copies

LEVEL_SHARES = (0, 0.25, 0.5, 1)


@dataclass(frozen=True)
class Verdict:
    rule: str
    credit: float
    lines: list[str]


def microseconds(run: Run) -> float:
    """The time of its kernels and library calls, measured or else predicted."""
    if run.measured_us is not None or not (run.report and run.report.prediction):
        return run.measured_us or 0
    libraries = sum(calls.estimated_us for calls in run.report.prediction.libraries)
    return libraries + sum(time.predicted_us for _, time in _working_launches(run.report))


def _working_launches(report: Report) -> list[tuple[Launch, LaunchTime]]:
    """A kernel that writes nothing was there to print something, and so costs nothing."""
    return [
        (launch, launch.time)
        for launch in report.launches
        if launch.time and (launch.counts["global_store.bytes"] or launch.counts["atomic.lanes"])
    ]


def judge_efficiency(
    exercise: Exercise, trials: Trials, source: Source, reference_us: float | None
) -> list[Verdict]:
    """Their credits multiply, so that meeting easy rules cannot make up for missing a hard one."""
    counted = [x for x in trials.with_role(Role.COUNTED) if x.threads in (1, BUDGET_THREADS)]
    where = f"With {describe_sizes(counted[0].case.sizes)}"
    reports = [x.run.report for x in counted if x.run and x.run.report and not x.mistake]
    if len(reports) < len(counted):
        return [Verdict("", 0, [f"{where}, the result must be right first."])]

    verdicts = []
    if exercise.budget:
        if exercise.is_cuda:
            copied = sum(own_copies(exercise, counted[0].case, reports[0]))
            counts = budget.cuda_counts(reports[0], own_files(exercise, source), copied)
            is_serial = not exercise.speed and budget.most_working_threads(reports[0]) <= 1
        else:
            counts = budget.openmp_counts(*reports)
            is_serial = counts["speed_up"].value < budget.LEAST_REAL_SPEED_UP
        verdicts.append(Verdict("", 1, [f"{where}:"]))
        verdicts += [_judge_count(exercise, name, counts[name], source) for name in exercise.budget]
        if is_serial:
            words = "The work is done by one thread at a time, which forfeits the whole budget."
            verdicts.append(Verdict("serial", 0, [words]))
    for name in exercise.requires:
        is_met = is_used(FEATURES[name], source, reports[-1])
        verdicts.append(Verdict(name, is_met, [f"{_mark(is_met)} it uses {FEATURES[name].words}"]))
    if slow := trials.unfinished:
        verdicts.append(Verdict("unfinished", 0, [f"With {slow.label}: {slow.mistake}"]))
    elif exercise.speed and reference_us:
        [timed] = trials.with_role(Role.TIMED)
        verdicts.append(_judge_speed(exercise, exercise.speed, timed, source, reference_us))
    return verdicts


def _mark(is_met: bool) -> str:
    return "met   " if is_met else "missed"


def _judge_count(exercise: Exercise, name: str, count: budget.Count, source: Source) -> Verdict:
    limit = exercise.budget[name]
    credit = budget.credit(name, count, limit)
    value = f"{count.value:.2f}".removesuffix(".00")
    lines = [f"{_mark(credit == 1)} {budget.describe_rule(name, limit)}: yours is {value}"]
    if credit < 1 and count.line:
        lines.append(quote(exercise, source, count.line))
    return Verdict(name, credit, lines)


def _judge_speed(
    exercise: Exercise, speed: Speed, trial: Trial, source: Source, reference_us: float
) -> Verdict:
    assert trial.run
    time = microseconds(trial.run)
    multiple = round(time / reference_us, 2)
    level = sum(multiple <= limit for limit in speed.levels)
    how = f"predicted, {CARD.upper()}" if trial.run.measured_us is None else "measured on the GPU"
    lines = [
        f"With {describe_sizes(speed.case)}: {time:.1f} us ({how}), "
        f"which is {multiple:.2f} times our solution's {reference_us:.1f} us.",
        f"{_mark(level == 3)} level 3, within {speed.levels[2]:g} times: yours is level {level}",
    ]
    if level < 3 and trial.run.report:
        lines += _what_takes_the_time(exercise, trial.run.report, source)
    return Verdict("speed", LEVEL_SHARES[level], lines)


def _what_takes_the_time(exercise: Exercise, report: Report, source: Source) -> list[str]:
    launches, own = _working_launches(report), own_files(exercise, source)
    bounds: dict[str, float] = defaultdict(float)
    places: dict[Location, float] = defaultdict(float)
    for launch, time in launches:
        bounds[time.bound] += time.predicted_us
        for line in (line for line in launch.lines if line.file.name in own):
            places[Location(line.file.name, line.number)] += line.predicted_us.total()
    lines = []
    if bounds:
        many = f", in {len(launches)} launches" if len(launches) > 1 else ""
        lines.append(f"  It is bound by: {max(bounds, key=bounds.__getitem__)[:80]}{many}.")
    if places:
        lines.append(quote(exercise, source, max(places, key=places.__getitem__)))
    return lines
