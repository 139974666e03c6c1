"""A pytest plugin that writes the events which suites/events.ts reads."""

import collections
import json
import os

import pytest

# Taken out of the environment, so that xdist's workers and any pytest that a test starts stay silent.
REPORT = os.environ.pop("AGENTIKAS_REPORT", None)
with open(os.environ["AGENTIKAS_SELECTION"], encoding="utf-8") as selection_file:
    SELECTION = json.load(selection_file)


def emit(event, **fields):
    if REPORT:
        line = json.dumps({"event": event, **fields}, separators=(",", ":"))
        with open(REPORT, "a", encoding="utf-8") as report:
            report.write(line + "\n")


def is_selected(path):
    return path not in SELECTION["skip"] and path in SELECTION.get("only", [path])


class Probe:
    def __init__(self, config):
        self.root = str(config.rootdir)
        self.left = collections.Counter()
        self.reports = collections.defaultdict(list)
        self.interrupted = False

    def about(self, nodeid):
        path, _, name = nodeid.partition("::")
        title, bracket, parameters = name.partition("[")
        return {"file": os.path.join(self.root, path), "name": title.replace("::", " > ") + bracket + parameters}

    def pytest_ignore_collect(self, collection_path):
        return True if collection_path.is_file() and not is_selected(str(collection_path)) else None

    def pytest_collectstart(self, collector):
        if isinstance(collector, pytest.Module):
            emit("start", file=str(collector.path))

    def pytest_collectreport(self, report):
        file = self.about(report.nodeid)["file"]
        if report.failed:
            emit("load-error", file=file, message=report.longreprtext[-16000:])
        emit("pause", file=file)

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, items):
        items[:] = [item for item in items if is_selected(str(item.path))]
        for item in items:
            test = self.about(item.nodeid)
            self.left[test["file"]] += 1
            emit("queued", **test)

    def pytest_runtest_logstart(self, nodeid):
        emit("start", file=self.about(nodeid)["file"])

    def pytest_runtest_logreport(self, report):
        self.reports[report.nodeid].append(report)
        if report.when != "teardown":
            return
        reports = self.reports.pop(report.nodeid)
        failures = [each.longreprtext for each in reports if each.failed]
        called = any(each.when == "call" and each.passed for each in reports)
        test = self.about(report.nodeid)
        if failures:
            emit("result", **test, status="failed", message="\n".join(failures)[-16000:])
        else:
            emit("result", **test, status="passed" if called else "skipped")
        self.left[test["file"]] -= 1
        emit("end" if self.left[test["file"]] == 0 else "pause", file=test["file"])

    def pytest_keyboard_interrupt(self):
        self.interrupted = True

    def pytest_internalerror(self):
        self.interrupted = True

    def pytest_sessionfinish(self, session):
        if session.exitstatus == pytest.ExitCode.NO_TESTS_COLLECTED:
            session.exitstatus = 0
        if not self.interrupted:
            emit("done")


def pytest_configure(config):
    config.pluginmanager.register(Probe(config))
