"""Works on the `reports` queue over HTTP, with Python's standard library alone.

    API_KEY=... python3 examples/worker.py

The key needs the scope queues:work:reports. CORRAL_URL is the service's address.
"""

import json
import os
import signal
import sys
import threading
import time
import traceback
import urllib.error
import urllib.request

QUEUE = os.environ.get("CORRAL_URL", "http://127.0.0.1:3000") + "/v1/queues/reports"
HEADERS = {"Authorization": "Bearer " + os.environ["API_KEY"], "Content-Type": "application/json"}
LEASE_MS = 30_000


class JobGone(Exception):
    """The job was cancelled or removed, or has gone to another worker."""


def post(path, **body):
    """Tries again while the service or its Redis is away, for about a minute."""
    request = urllib.request.Request(QUEUE + path, json.dumps(body).encode(), HEADERS)
    for pause in (1, 2, 4, 8, 16, 32, None):
        try:
            with urllib.request.urlopen(request, timeout=30) as reply:
                return json.load(reply)
        except urllib.error.HTTPError as error:
            if error.code in (404, 409) and path != "/reserve":
                raise JobGone from error
            if pause is None or error.code not in (429, 502, 503, 504):
                raise
        except OSError:
            if pause is None:
                raise
        time.sleep(pause)


def report(job, action, **body):
    return post(f"/jobs/{job['id']}/{action}", token=job["token"], **body)


def step(job, name, work):
    """Runs `work`, unless an earlier attempt stored its result."""
    for stored in job["steps"]:
        if stored["name"] == name:
            return stored["result"]
    result = work()
    report(job, "steps", name=name, result=result)
    return result


def handle(job):
    """Your work goes here. A job can be delivered twice, so make it safe to repeat."""
    total = step(job, "total", lambda: sum(job["data"]["amounts"]))
    report(job, "logs", lines=[f"The total is {total}"])
    return {"total": total}


def keep_lease(job, done):
    try:
        while not done.wait(LEASE_MS / 3 / 1000):
            report(job, "extend")
    except JobGone:
        pass  # The handler learns of it at its next call.


def run(job):
    done = threading.Event()
    threading.Thread(target=keep_lease, args=(job, done), daemon=True).start()
    try:
        report(job, "complete", result=handle(job))
    except JobGone:
        raise
    except Exception as error:
        report(job, "fail", error=repr(error), stack=traceback.format_exc())
    except (KeyboardInterrupt, SystemExit):
        report(job, "release")
        raise
    finally:
        done.set()


def main():
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    while True:
        for job in post("/reserve", leaseMs=LEASE_MS, waitMs=20_000)["items"]:
            try:
                run(job)
            except JobGone:
                print(f"Job {job['id']} is no longer this worker's", file=sys.stderr)


if __name__ == "__main__":
    main()
