"""One random case's life in its own namespace: without the policy, and under each view of it."""

import json
import random
import re
from contextlib import contextmanager, suppress
from copy import copy
from functools import cached_property

import remedies
from harm_report import Fault, Outcome
from random_workloads import (
    KUEUE,
    random_edits,
    random_limit_ranges,
    random_quotas,
    random_workload,
)

from harness.api import ApiError
from harness.hosting import new_namespace
from harness.manifests import manifest, rules_in, with_metadata
from harness.replicas import Replicas, despite_lag, pod_of
from harness.sights import BLIND, PRESETS, SIGHTED, View
from harness.sizes import edited, sizes_of

# Findings are put right one at a time, and advice with no figure is followed by halving.
ROUNDS_OF_ADVICE = 12
# The API server takes defaults from several LimitRanges in a random order, the rarest 1 time in 8.
TRIES_OF_EACH_ORDER = 3
TRIES_TO_TRUST_A_CASE = 50
ROUNDS_TO_TRUST_A_REMEDY = 12
UPPER_BOUNDS = ["max", "maxLimitRequestRatio"]


class HarmError(Exception):
    def __init__(self, what, detail):
        super().__init__(f"{what}: {detail}")
        self.what = what
        # Tells one kind of fault from another, whatever the figures.
        cause = re.search(r"\[[a-z-]+\]|\w+ quota|\w+ usage per \w+|ratio|less than", str(detail))
        self.cause = f", {cause[0]}" if cause else ""


class UnseenQuotaError(HarmError):
    """Nothing on a best-effort pod shows the quota that would count it once it is filled."""


def labelled(resource, view):
    labels = resource["metadata"].get("labels", {}) | (view.labels if view else {})
    return with_metadata(resource, labels=labels)


def is_denied_pod(workload, harm):
    """A bare pod is applied each time, and may get another LimitRange's defaults."""
    return workload["kind"] == "Pod" and remedies.is_denial(harm)


def filled_in(stored, stated):
    return {name: size for name, size in sizes_of(stored).items() if name not in sizes_of(stated)}


class Trial:
    def __init__(self, seed, admin):
        self.seed, self.rng = seed, random.Random(seed)
        self.api = new_namespace(admin, None, f"seed-{seed}")
        self.limit_ranges = [self.api.create(it).object for it in random_limit_ranges(self.rng)]
        self.is_random = len(self.limit_ranges) > 1
        self.runs, self.faults, self.has_room = [], [], False
        # Each distinct workload that the policy let in, with the run that first stored it.
        self.admitted = {}

    def draw(self):
        """Draws workloads until the LimitRanges allow one, and then quotas with room for it."""
        rng, self.workload = self.rng, None
        for _ in range(50):
            drawn = random_workload(rng)
            spec = drawn["spec"].get("template", drawn)["spec"]
            with suppress(ApiError):
                created = self.api.create(manifest("v1", "Pod", "p", spec=spec), dry_run=True)
                break
        else:
            return
        self.workload, self.edits = drawn, random_edits(rng, drawn)
        self.predates = drawn["kind"] != "Pod" and rng.random() < 0.25
        self.together = rng.random() < 0.5
        self.quotas = random_quotas(rng, created.object, drawn["spec"].get("replicas", 1))
        self.replicas = Replicas(self.api, self.quotas)

    def run_without_the_policy(self):
        """Keeps the edits that work. False if even the first pods are refused."""
        while self.workload:
            with suppress(HarmError):
                Run(self, None).play()
                return True
            if not self.edits:
                break
            self.edits.pop()
        return False

    def run_with_the_policy(self):
        for preset in PRESETS:
            for sight in [SIGHTED, self.rng.choice(BLIND)]:
                run = Run(self, View(preset, sight))
                with self.recording_harm(run, run.steps):
                    run.play()
                self.runs.append(run)

    def replace_pods(self, when):
        for workload, run, steps in self.admitted.values():
            with self.recording_harm(run, [*steps, f"replace the pods {when}"]):
                self.make_pods(workload, run.view, f"pods refused {when}")

    def make_pods(self, workload, view, failure, *, together=True):
        labels = view.labels if view else {}
        try:
            for _ in range(TRIES_OF_EACH_ORDER if self.is_random else 1):
                created = self.replicas.replace(workload, labels, together=together)
        except ApiError as error:
            raise self.harm(failure, error, workload, view) from error
        return created

    def harm(self, what, refusal, workload, view):
        is_unseen = view and view.is_blind_to_quotas and self.has_entered(workload, refusal)
        return (UnseenQuotaError if is_unseen else HarmError)(what, refusal)

    def has_entered(self, workload, refusal):
        """Whether a best-effort pod was refused by a quota for those that are not."""
        scoped = [it for it in self.quotas if it["spec"].get("scopes") == ["NotBestEffort"]]
        if any(f"quota: {it['metadata']['name']}" in str(refusal) for it in scoped):
            with suppress(ApiError):
                unfilled = self.api.create(pod_of(workload), dry_run=True).object
                return unfilled["status"]["qosClass"] == "BestEffort"
        return False

    @contextmanager
    def recording_harm(self, run, steps):
        try:
            yield
        except UnseenQuotaError:
            run.outcomes.add(Outcome.UNSEEN_QUOTA)
        except HarmError as harm:
            if run.is_excused and "refused" in harm.what:
                run.outcomes.add(Outcome.KUEUE)
            elif not self.always_works_without_the_policy:
                run.outcomes.add(Outcome.UNSTEADY)
            else:
                run.outcomes.add(Outcome.HARMED)
                what = f"{harm.what} ({'blind' if run.was_blind else 'sighted'}){harm.cause}"
                self.faults.append(Fault(what, self.seed, self.reproduction(steps, harm)))

    @cached_property
    def always_works_without_the_policy(self):
        try:
            for _ in range(TRIES_TO_TRUST_A_CASE if self.is_random else 0):
                Run(self, None).play()
        except HarmError:
            return False
        return True

    @cached_property
    def with_room(self):
        """The same in another namespace, with the defaults and minimums but no upper bounds."""
        other = copy(self)
        other.api = new_namespace(self.api.within(None), None, f"seed-{self.seed}-raised")
        other.replicas, other.admitted, other.has_room = Replicas(other.api, []), {}, True
        for it in self.limit_ranges:
            limits = [limit | dict.fromkeys(UPPER_BOUNDS) for limit in it["spec"]["limits"]]
            name = it["metadata"]["name"]
            other.api.create(manifest("v1", "LimitRange", name, spec={"limits": limits}))
        return other

    def reproduction(self, steps, harm):
        spec = self.workload["spec"]
        pod = spec.get("template", self.workload)["spec"]
        others = {key: value for key, value in pod.items() if key != "containers"}
        sidecars = [it["resources"] for it in pod["containers"] if it["name"] == "logs"]
        others |= {"sidecars": sidecars} if sidecars else {}
        others |= self.workload["metadata"].get("labels", {})
        lines = [f"E2E_SEED={self.seed} E2E_CASES=1"]
        lines += [f"LimitRange {json.dumps(it['spec']['limits'])}" for it in self.limit_ranges]
        lines += [
            f"ResourceQuota {json.dumps(it['spec'] | {'used': it['status']['used']})}"
            for it in self.quotas
        ]
        lines.append(
            f"{self.workload['kind']} of {spec.get('replicas', 1)} "
            f"{self.workload['metadata']['name']} {json.dumps(sizes_of(self.workload) | others)}"
        )
        return "\n".join([*lines, *(f"- {step}" for step in steps), f"=> {harm}"])


class Run:
    """Creates the workload, replaces its pods and edits it. An edit's look-ups fail at random."""

    def __init__(self, trial, view):
        self.trial, self.api, self.view = trial, trial.api, view
        self.rng = random.Random(f"{trial.seed} {view}")
        self.stated, self.stored = trial.workload, None
        self.steps, self.outcomes = [], set()
        self.was_blind = self.is_excused = False

    def play(self):
        try:
            self.trial.replicas.remove_all()
            if self.create():
                all(self.edit(edit) for edit in self.trial.edits)
        finally:
            self.trial.replicas.remove_all()
            self.delete()

    def delete(self):
        if self.stored:
            self.api.delete(self.stored)
            self.stored = None

    def create(self):
        view = None if self.trial.predates else self.view
        self.steps.append(f"create it [{view or 'no policy'}]")
        if not self.submit(self.stated, view):
            return False
        if view != self.view:
            self.replace_pods(None)
        try:
            self.replace_pods(self.view)
        except HarmError as harm:
            if is_denied_pod(self.stated, harm):
                self.remedy(self.stated, view, str(harm))
                return False
            if view == self.view or remedies.denying_rules(str(harm)) != {"oversubscription"}:
                raise
            # A ratio binds every pod. This template would not have got past the policy.
            self.delete()
            self.steps.append(f"  {harm}; so create it anew")
            if self.submit(self.stated, self.view):
                raise
            self.outcomes.add(Outcome.OVER_RATIO)
            return False
        return True

    def edit(self, edit):
        view = self.view and View(self.view.preset, self.any_sight())
        self.steps.append(f"{edit} [{view}]")
        before, filled = self.stored, filled_in(self.stored, self.stated)
        is_derived_as_before = not (self.was_blind or edit.is_resize)
        self.stated = edited(self.stated, edit.changes)
        if not self.submit(edited(before, edit.changes) if edit.is_in_place else self.stated, view):
            return False

        sizes = sizes_of(self.stored)
        gone = [name for name in filled if name not in sizes]
        changed = [name for name in filled if sizes.get(name) != filled[name]]
        if filled and view.is_blind:
            self.outcomes.add(Outcome.KEPT_BLIND)
            if lost := gone if edit.is_resize else changed:
                raise HarmError("a failed look-up cost a filled value", lost)
        elif changed and is_derived_as_before:
            raise HarmError("a filled value changed though no size or bound did", changed)
        if edit.changes:
            self.replace_pods(view and View(view.preset, self.any_sight()))
        elif self.stored["spec"] != before["spec"]:
            raise HarmError("applying the manifest again rolls the pods", sizes)
        return True

    def any_sight(self):
        return self.rng.choice([SIGHTED, self.rng.choice(BLIND)])

    def send(self, resource, view, *, dry_run):
        send = self.api.update if self.stored else self.api.create
        return despite_lag(lambda: send(labelled(resource, view), dry_run=dry_run))

    def submit(self, resource, view):
        """False if the policy refused it, with a remedy that works."""
        self.was_blind |= bool(view and view.is_blind)
        is_pod = resource["kind"] == "Pod"
        try:
            answer = self.send(resource, view, dry_run=is_pod)
        except ApiError as error:
            if not remedies.is_denial(error):
                raise self.trial.harm("the object is refused", error, resource, view) from error
            self.remedy(resource, view, str(error))
            return False
        if not is_pod:
            self.stored = answer.object
        self.note(answer, self.stated, view)
        self.remember(self.stored or resource)
        return True

    def note(self, answer, stated, view):
        filled = filled_in(answer.object, stated)
        self.steps.append(f"  stored with {filled}; warned of {sorted(rules_in(answer.warnings))}")
        if any("Withheld" in warning for warning in answer.warnings):
            self.outcomes.add(Outcome.WITHHELD)
        if any("Pods with no defaults will get" in warning for warning in answer.warnings):
            self.outcomes.add(Outcome.LEFT_TO_PODS)
        if any("The policy set" in warning for warning in answer.warnings):
            self.outcomes.add(Outcome.FIXED)
            has_resources = any("." in name for name in filled)
            is_counted = KUEUE in stated["metadata"].get("labels", {})
            self.is_excused |= is_counted and view.is_blind and has_resources

    def remember(self, workload):
        if self.view:
            key = json.dumps(sizes_of(workload), sort_keys=True)
            self.trial.admitted.setdefault(key, (workload, self, list(self.steps)))

    def replace_pods(self, view):
        self.was_blind |= bool(view and view.is_blind)
        together = self.trial.together
        self.steps.append(f"replace the pods {'at once' if together else 'in turn'} [{view}]")
        workload = self.stored or self.stated
        created = self.trial.make_pods(workload, view, "pods refused", together=together)
        if self.stored and _record(created) != _record(self.stored["spec"]["template"]):
            self.outcomes.add(Outcome.FIXED_IN_PODS)

    def remedy(self, resource, view, denial):
        try:
            self.find_remedy(resource, view, denial)
            self.outcomes.add(Outcome.REFUSED)
        except remedies.NoRoomError:
            self.raise_the_bounds(view)
            self.outcomes.add(Outcome.NEEDS_ROOM)

    def find_remedy(self, resource, view, denial):
        """A policy that sees must be right first time. A blind one may offer a choice."""
        self.steps.append(f"  {denial.partition('denied the request: ')[2]}")
        try:
            self.follow_advice(resource, view, denial, alternative=False)
        except HarmError as harm:
            if not view.is_blind:
                raise
            self.steps.append(f"  {harm}; so take the other advice")
            self.follow_advice(resource, view, denial, alternative=True)

    def raise_the_bounds(self, view):
        self.steps.append("have the bounds raised, and create it anew")
        run = Run(self.trial.with_room, view)
        run.stated, run.steps = self.stated, self.steps
        try:
            run.send(run.stated, view, dry_run=True)
        except ApiError as error:
            try:
                run.find_remedy(run.stated, view, str(error))
            except remedies.NoRoomError:
                raise HarmError("advice to raise a bound that is not there", error) from error

    def follow_advice(self, resource, view, denial, *, alternative):
        stated = self.stated
        for _ in range(ROUNDS_OF_ADVICE):
            try:
                changes = remedies.changes_for(
                    denial,
                    sizes_of(resource),
                    alternative=alternative,
                    has_room=self.trial.has_room,
                )
            except remedies.UnclearAdviceError as error:
                raise HarmError("advice that cannot be followed", error) from error
            self.steps.append(f"follow the advice: {changes}")
            if remedies.says_to_recreate(denial):
                self.delete()
            stated = edited(stated, changes)
            resource = edited(resource, changes) if self.stored else stated
            if not (denial := self.try_remedy(resource, stated, view)):
                return
        raise HarmError("the advice never ends", denial)

    def try_remedy(self, resource, stated, view):
        """Returns the next denial, if there is one."""
        try:
            answer = self.send(resource, view, dry_run=True)
        except ApiError as error:
            if remedies.is_denial(error):
                return str(error)
            raise self.trial.harm("the remedy is refused", error, resource, view) from error
        self.note(answer, stated, view)
        workload = resource if resource["kind"] == "Pod" else answer.object
        try:
            self.trial.make_pods(workload, view, "the remedy's pods are refused")
        except HarmError as harm:
            if is_denied_pod(workload, harm):
                return str(harm)
            raise
        # Blind advice may suit only some orders, and the other advice must then be taken now.
        for _ in range(ROUNDS_TO_TRUST_A_REMEDY if view.is_blind and self.trial.is_random else 1):
            self.trial.make_pods(workload, None, "the remedy's pods are refused without the policy")
        self.remember(workload)
        return None


def _record(pod):
    return pod["metadata"].get("annotations", {}).get("spark-sizing/filled")
