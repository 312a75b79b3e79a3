"""Grades one answer: right results, no error finding, and the budget."""

import math
from dataclasses import replace

from ..setup.errors import CourseError
from ..toolchain.report import UNREADABLE, Location
from ..toolchain.sandbox import Sandbox
from .cases import Role, make_cases
from .efficiency import Verdict, judge_efficiency
from .exercise import Exercise
from .features import forbidden_library
from .grades import Grade, Status, no_points, scored_part
from .messages import quote
from .program import new_program
from .reference import find_reference
from .source_text import Source
from .starter import is_same_code, starter_source
from .toolchains import Toolchain
from .trials import Trial, Trials, is_clean, run_trials, was_computed_on_host

MOST_SHARE_IF_WRONG = 0.35
_MOST_FINDINGS_SHOWN = 3


class Checker:
    """Holds an exercise's cases for one seed. Several threads may call `check` at once."""

    def __init__(
        self, exercise: Exercise, toolchain: Toolchain, sandbox: Sandbox, seed: int
    ) -> None:
        self.exercise = exercise
        self.toolchain = toolchain
        self._sandbox = sandbox
        cases = [
            x for x in make_cases(exercise, seed) if x.role is not Role.TIMED or toolchain.timer
        ]
        self.reference = find_reference(exercise, toolchain, cases)
        self.cases = self.reference.completed(exercise, cases)
        self._starter = starter_source(exercise)

    @property
    def gives_whole_grade(self) -> bool:
        tools = self.toolchain
        return not tools.results_only and bool(tools.timer or not self.exercise.speed)

    def check(self, source: Source) -> Grade:
        grade = self.judge(source)
        if not is_same_code("\n".join(source.texts), "\n".join(self._starter.texts)):
            return grade
        # The starter of a bug hunt is mostly right, but handing it back is not work.
        parts = tuple(replace(part, points=0) for part in grade.parts)
        notes = (*grade.notes, "This is the unchanged starter, which earns no points.")
        return replace(grade, parts=parts, notes=notes, status=Status.STARTER)

    def judge(self, source: Source) -> Grade:
        """The grade that the code deserves, whoever wrote it."""
        exercise, notes = self.exercise, source.assumptions
        if exercise.version > 1 and (library := forbidden_library(source, exercise.libraries)):
            reason = f"It uses {library}, which this exercise does not allow."
            return no_points(exercise, Status.FORBIDDEN, reason, notes)
        with new_program(exercise, self.toolchain, self._sandbox) as program:
            if (complaint := program.compile(source)) is not None:
                reason = f"It did not compile.\n{complaint}"
                grade = no_points(exercise, Status.NOT_COMPILED, reason, notes)
                return replace(grade, is_doubtful=True)
            trials = run_trials(exercise, self.cases, program)
        try:
            grade = self._score(trials, source)
        except UNREADABLE:
            reason = "The program damaged the checker's report."
            return replace(no_points(exercise, Status.CRASHED, reason, notes), is_doubtful=True)
        ended = [
            x for x in (*trials.judged, trials.unfinished) if x and x.run and x.run.is_doubtful
        ]
        return replace(grade, is_doubtful=bool(ended) and not grade.is_full)

    def test_itself(self) -> None:
        """Raises unless an empty answer can be compiled and run: a broken set-up is not a zero."""
        with new_program(self.exercise, self.toolchain, self._sandbox) as program:
            if not (trouble := program.compile(_empty_answer(self.exercise))):
                timed = [case for case in self.cases if case.role is Role.TIMED]
                for run in map(program.run, self.cases[:1] + timed * self.toolchain.is_measured):
                    if not run.outputs or not (run.report or run.measured_us is not None):
                        trouble = trouble or f"{run.failure}\n{run.printed}"
        if trouble:
            raise CourseError(f"the checker does not work on this machine: {trouble}")

    def _score(self, trials: Trials, source: Source) -> Grade:
        exercise, judged = self.exercise, trials.judged
        notes = list(source.assumptions)
        if caveat := self.toolchain.caveat:
            notes.append(f"This may not be your grade, since {caveat}.")
        right, about_results = _judge_results(judged)
        if reason := self.toolchain.results_only:
            results = scored_part(exercise, "results", right, about_results)
            return Grade(exercise.name, (results,), (*notes, f"Results only: {reason}."))
        counted = [*trials.with_role(Role.COUNTED), *trials.with_role(Role.TIMED)]
        if exercise.is_cuda and any(was_computed_on_host(exercise, trial) for trial in counted):
            reason = "The values are right, but the host computed them. That is a kernel's job."
            return no_points(exercise, Status.ON_HOST, reason, tuple(notes))

        clean, about_findings = _judge_findings(exercise, judged, source)
        scale = 1.0
        if exercise.version > 1 and min(right, clean) < 1:
            verdicts = [Verdict("", 0, ["Only a right answer with no error finding is measured."])]
            left = exercise.points["results"] + exercise.points["findings"]
            scale = min(1, MOST_SHARE_IF_WRONG * sum(exercise.points.values()) / (left or 1))
            notes.append(f"A wrong or faulty answer earns at most {MOST_SHARE_IF_WRONG:.0%}.")
        else:
            verdicts = judge_efficiency(exercise, trials, source, self.reference.microseconds)
        credit = math.prod(verdict.credit for verdict in verdicts)
        parts = (
            scored_part(exercise, "results", right, about_results, scale),
            scored_part(exercise, "findings", clean, about_findings, scale),
            scored_part(exercise, "budget", credit, [x for one in verdicts for x in one.lines]),
        )
        kinds = {error.kind: None for trial in judged if trial.run for error in trial.run.errors}
        failures = [trial.label for trial in judged if trial.has_failed]
        failures += [verdict.rule for verdict in verdicts if verdict.credit < 1]
        return Grade(
            exercise.name,
            parts if self.gives_whole_grade else parts[:2],
            tuple(notes),
            _status(judged, clean, credit),
            tuple(kinds),
            "".join(failures[:1]),
        )


def _status(trials: list[Trial], clean: float, credit: float) -> Status:
    if any(trial.run and not trial.run.outputs for trial in trials):
        return Status.CRASHED
    if any(trial.mistake for trial in trials):
        return Status.WRONG
    return Status.FINDING if clean < 1 else Status.SLOW if credit < 1 else Status.FULL


def _empty_answer(exercise: Exercise) -> Source:
    headers = list(exercise.given)
    work = "cudaFree(nullptr);" if exercise.is_cuda else "\n#pragma omp parallel\n{}"
    function = f"int main() {{ {work} }}"
    if signature := exercise.signature:
        headers += ["cuda_fp16.h"] * (exercise.is_cuda and "half" in signature.text)
        headers += ["cufft.h"] * (exercise.is_cuda and "Complex" in signature.text)
        function = f"{signature.text.rstrip(';')} {{ return {'{}' if signature.result else ''}; }}"
    text = "".join(f'#include "{name}"\n' for name in headers) + function + "\n"
    return Source(text, others=dict.fromkeys(exercise.sources[1:], ""))


def _judge_results(trials: list[Trial]) -> tuple[float, list[str]]:
    failed = [trial for trial in trials if trial.mistake]
    lines = [f"{len(trials) - len(failed)} of {len(trials)} runs are right."]
    if failed:
        first = failed[0]
        lines.append(f"With {first.label}: {first.mistake}")
        if first.run and first.run.printed and first.case.role is not Role.HIDDEN:
            lines += ["It printed:", first.run.printed]
    if left_out := sum(trial.run is None for trial in trials):
        stopped = trials[-left_out - 1]
        lines.append(f"{left_out} were left out, after the run with {stopped.label} hit a limit.")
    return 1 - len(failed) / len(trials), lines


def _judge_findings(
    exercise: Exercise, trials: list[Trial], source: Source
) -> tuple[float, list[str]]:
    # One thread cannot race with itself, so its clean runs would be points for nothing.
    trials = [
        trial
        for trial in trials
        if exercise.is_cuda or trial.threads > 1 or (exercise.version > 1 and not is_clean(trial))
    ]
    clean = sum(map(is_clean, trials))
    lines = [f"{clean} of {len(trials)} runs did their work cleanly."]
    messages = []
    shown: set[tuple[str, Location | None]] = set()
    for trial in trials:
        for error in trial.run.errors if trial.run else ():
            places = {(error.kind, line) for line in error.lines or [None]}
            if not places <= shown:
                shown |= places
                quoted = (quote(exercise, source, line) for line in error.lines)
                messages.append(
                    "\n".join([f"With {trial.label}: {error.kind}:", error.message, *quoted])
                )
    lines += messages[:_MOST_FINDINGS_SHOWN]
    if clean < len(trials) and not messages:
        lines.append("A run that does not finish, or that computes nothing, is not counted.")
    return clean / len(trials), lines
