"""kill -9 under mixed load, beside a language model that keeps failing."""

import sys
import time
from argparse import Namespace
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle, islice
from pathlib import Path
from random import Random
from threading import Event, Thread
from typing import Any

import psutil
from django.db import connections
from tqdm import tqdm

from audit.actors import Actor
from benchmarks.stress import sabotage, victims
from benchmarks.stress.aftermath import Aftermath, ledger_ids
from benchmarks.stress.moody_model import MOODS, TIMEOUT_SECONDS, WELL, MoodyModel
from benchmarks.stress.traffic import Client
from benchmarks.systems import new_tenant
from memories.actions.accounts.keys import create_key
from memories.db.tenancy import tenant
from memories.inputs import NewKey
from memories.models import Job
from memories.models.job import JobStatus
from tests.support.processes import Installation, Served, wait_for

CLIENTS = "abcde"
STEPS_PER_MOOD = 10
#: A dead worker's lease lasts a minute, and the schedule may take a minute and a half to see it.
DRAIN_SECONDS = 210


def measure(folder: Path, options: Namespace) -> dict[str, Any]:
    model = MoodyModel()
    Thread(target=model.serve_forever, daemon=True).start()
    named = {"LLM_BASE_URL": model.url, "LLM_MODEL": "moody", "LLM_TIMEOUT": TIMEOUT_SECONDS}
    with model, Installation(folder, **named) as here:
        served = here.serve()
        agent, secret = new_tenant("faults")
        admin = create_key(Actor.operator(agent.organization_id), NewKey(role="admin"))[1]
        connections.close_all()

        stop, erasing, keys = Event(), Event(), {"agent": secret, "admin": admin}
        clients = [Client(served.url, keys, Random(f"{options.seed}{n}"), erasing) for n in CLIENTS]
        clients[0].waits = True
        with ThreadPoolExecutor(len(clients)) as threads:
            running = [
                threads.submit(c.run, n, stop) for c, n in zip(clients, CLIENTS, strict=True)
            ]
            try:
                kills = _rampage(served, model, clients, erasing, options)
            finally:
                model.mood = WELL
                stop.set()
        for client in running:
            client.result()
        jobs = _drain(served, admin, agent.organization_id)

        verdict = _verdict(here, clients, agent.organization_id)
        if verdict["problems"]:
            print(served.output[-20_000:], file=sys.stderr)
        verdict["checks"]["the model showed every mood"] = set(model.calls) == set(MOODS)
        return {
            "kills": kills,
            "requests": dict(sum((client.counts for client in clients), Counter())),
            "model_calls": dict(model.calls),
            "jobs": jobs,
            **verdict,
        }


def _rampage(
    served: Served, model: MoodyModel, clients: list[Client], erasing: Event, options: Namespace
) -> dict[str, Any]:
    rng, outages = Random(options.seed), {role: [] for role in victims.ROLES}

    def let_them_work() -> None:
        """By requests and not by the clock, so that a slow machine is tested no less."""
        enough = sum(client.steps for client in clients) + STEPS_PER_MOOD
        wait_for(lambda: sum(client.steps for client in clients) >= enough)

    def aim(role: str) -> psutil.Process:
        """Half of the kills wait for a job or an erasure, which chance would seldom hit."""
        victim = victims.anyone(served, role, rng)
        if rng.random() < 0.5:
            return victim
        if role == "workers":
            model.mood = "hangs"
            return victims.worker_in_a_job(served) or victim
        erasing.clear()
        erasing.wait(5)
        time.sleep(rng.uniform(0, 0.15))
        return victim

    roles = list(islice(cycle(victims.ROLES), options.kills))
    for role in tqdm(rng.sample(roles, len(roles)), "Killing", leave=False, disable=None):
        for mood in rng.sample(MOODS, len(MOODS)):
            model.mood = mood
            let_them_work()
        while not victims.kill(aim(role)):
            continue
        started = time.monotonic()
        time.sleep(0.2)  # PostgreSQL answers for a moment after one of its processes has died
        wait_for(lambda role=role: served.processes(role) and served.is_healthy())
        outages[role].append(time.monotonic() - started)
    return {
        role: {"times": len(each), "longest_until_healthy_seconds": round(max(each, default=0), 1)}
        for role, each in outages.items()
    }


def _drain(served: Served, admin: str, organization_id: int) -> dict[str, int]:
    """Failed jobs may be hours from their next try, so an admin presses "Retry all", once."""
    started = time.monotonic()
    time.sleep(2 * TIMEOUT_SECONDS)
    served.post(admin, "jobs/retry", {}).raise_for_status()
    while True:
        with tenant(organization_id):
            jobs = list(Job.objects.values_list("status", "attempts"))
        waited = round(time.monotonic() - started)
        if all(status == JobStatus.DONE for status, _ in jobs) or waited > DRAIN_SECONDS:
            return Counter(status for status, _ in jobs) | Counter(
                tried_again=sum(attempts > 1 for _, attempts in jobs), seconds_to_drain=waited
            )
        time.sleep(1)


def _verdict(here: Installation, clients: list[Client], organization_id: int) -> dict[str, Any]:
    accounts = [account for client in clients for account in client.accounts]
    with tenant(organization_id):
        after = Aftermath(accounts, ledger_ids())
        problems = after.problems()
        # Damage proves nothing about a check that fails already.
        noticed = {} if any(problems.values()) else sabotage.noticed(after)
    problems["answers"] = [wrong for client in clients for wrong in client.wrong_answers]
    verified = here.run("audit", "verify")
    problems["audit_log"] = [verified.stdout + verified.stderr] if verified.returncode else []
    noticed["an audit entry lost"] = sabotage.noticed_in_audit_log(here)
    return {
        "writes_checked": sum(len(account.writes) for account in after.kept),
        "erasures": {
            "acknowledged": sum(bool(account.receipt) for account in accounts),
            "unanswered_and_done": sum(not account.receipt for account in after.erased),
            "unanswered_and_not_done": sum(account.erasure_asked for account in after.kept),
        },
        "problems": {name: [len(found), *found[:5]] for name, found in problems.items() if found},
        "checks": {name: not found for name, found in problems.items()}
        | {f"notices {name}": seen for name, seen in noticed.items()},
    }
