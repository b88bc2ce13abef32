"""Pods that the API server creates without the policy are created with it, and after it has gone.

Or else their workload is refused as it is applied, with a remedy that works. `Outcome` names the
exceptions, which are counted.
"""

import os
from concurrent.futures import ThreadPoolExecutor

import pytest
from harm_report import Outcome, reproductions, table
from harm_trial import Trial
from random_workloads import PRIORITY_CLASS

from harness import sights, webhooks
from harness.control_plane import bare_plane, define, definition
from harness.hosting import Hosting, registered
from harness.manifests import manifest

FIRST_SEED = int(os.environ.get("E2E_SEED", "0"))
SAMPLE = 40
CASES = int(os.environ.get("E2E_CASES", SAMPLE))
# The PolicyServer keeps two watches open for each namespace, until it stops.
SEEDS_FOR_EACH_SERVER = 300
THREADS = 6
# Now and then, policy-server leaves a look-up waiting until one of its watches ends.
CASES_FOR_EACH_FAILED_CALL = 25
# A sample that never has one of these would prove little.
EXPECTED_OF_A_SAMPLE = {
    Outcome.FIXED,
    Outcome.WITHHELD,
    Outcome.LEFT_TO_PODS,
    Outcome.FIXED_IN_PODS,
    Outcome.REFUSED,
    Outcome.KEPT_BLIND,
}


@pytest.fixture
def site(tmp_path_factory, tls, registry):
    with bare_plane(tmp_path_factory.mktemp("bare-plane"), tls) as plane:
        policies = definition("policies.kubewarden.io", "v1", "ClusterAdmissionPolicy", "Cluster")
        define(plane.admin, [policies])
        priority = manifest("scheduling.k8s.io/v1", "PriorityClass", PRIORITY_CLASS, value=1)
        plane.admin.kubectl("create", manifest=priority)
        yield Hosting(tmp_path_factory.mktemp("hosts"), tls, registry, plane)


def each(action, items):
    with ThreadPoolExecutor(THREADS) as threads:
        return list(threads.map(action, items))


def run_batch(site, seeds, most):
    """The trials whose pods are created without the policy, once they have been through it all."""
    admin = site.plane.admin
    trials = each(lambda seed: Trial(seed, admin), seeds)
    policies = sights.install(admin, site.registry.uri)
    each(Trial.draw, trials)

    # No request may pass unjudged while the server is up.
    closed = [it | {"spec": it["spec"] | {"failurePolicy": "Fail"}} for it in policies]
    granted, forbidden = sights.by_account(closed)
    # The chart's grants are not for Rancher's account.
    with (
        site.in_force(granted) as url,
        site.in_force(forbidden, site.plane.ranchers_policy_server),
    ):
        works = each(Trial.run_without_the_policy, trials)
        trials = [trial for trial, it_works in zip(trials, works, strict=True) if it_works][:most]
        each(Trial.run_with_the_policy, trials)

    failed_calls = webhooks.ignored_failures(admin)
    with registered(admin, policies, url, site.tls):
        each(lambda trial: trial.replace_pods("with the PolicyServer stopped"), trials)
        assert not trials or webhooks.ignored_failures(admin) > failed_calls
        sights.uninstall(admin)
        assert sights.installed(admin) == []
    each(lambda trial: trial.replace_pods("after helm uninstall"), trials)
    return trials


def test_the_policy_breaks_nothing_that_worked(site, capsys):
    trials, seed = [], FIRST_SEED
    # A seed whose pods are refused even without the policy is no case, so another takes its place.
    while missing := CASES - len(trials):
        seeds = range(seed, seed + min(missing + missing // 4 + 3, SEEDS_FOR_EACH_SERVER))
        trials += run_batch(site, seeds, missing)
        seed = seeds.stop
        with capsys.disabled():
            harmed = [trial.seed for trial in trials if trial.faults]
            print(f"\n{len(trials)} of {CASES} cases, with faults in the seeds {harmed}")

    runs = [run for trial in trials for run in trial.runs]
    failed_calls = webhooks.refusing_failures(site.plane.admin)
    with capsys.disabled():
        print(f"\n{len(trials)} cases, from seeds {FIRST_SEED} to {trials[-1].seed}\n{table(runs)}")
        print(f"{failed_calls} calls to the webhook failed, and were made again")
    if faults := [fault for trial in trials for fault in trial.faults]:
        pytest.fail(reproductions(faults), pytrace=False)
    assert failed_calls <= CASES // CASES_FOR_EACH_FAILED_CALL
    if CASES >= SAMPLE:
        assert {outcome for run in runs for outcome in run.outcomes} >= EXPECTED_OF_A_SAMPLE
