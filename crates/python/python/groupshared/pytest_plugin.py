"""For pytest: a `device` fixture whose findings fail the test, and job files as tests."""

import os
import re
import warnings
from collections.abc import Callable, Generator, Iterator
from pathlib import Path
from typing import Any, TypeVar

import pytest

from . import Bench, CheckWarning, Device, Error, Finding, JobTest, UnavailableError

_KINDS = ("check", "cpu", "gpu")
# A file that cannot be read as a job is another program's, unless it has both of these.
_SIGNS_OF_A_JOB = (r"\bexpect", r"\b(shader|source)\s*=")

_OPENED = pytest.StashKey[dict[str, Any]]()
_IN_USE = pytest.StashKey[Device]()

_T = TypeVar("_T")


def pytest_addoption(parser: pytest.Parser) -> None:
    about = "the devices for the `device` fixture and job files, such as check,cpu (default: all)"
    parser.getgroup("groupshared").addoption("--gs-device", metavar="KINDS", help=about)
    parser.addini("gs_device", about, default=",".join(_KINDS))
    parser.addini("gs_jobs", "whether job files are collected as tests", type="bool", default=True)


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line(
        "markers",
        "groupshared(devices=None, allow=(), **options): run only on these devices, allow these "
        "kinds of finding, and open the `device` with these options",
    )
    config.stash[_OPENED] = {}
    _chosen_kinds(config)


def pytest_unconfigure(config: pytest.Config) -> None:
    config.stash.get(_OPENED, {}).clear()


def _words(given: Any) -> list[str]:
    return given.replace(",", " ").split() if isinstance(given, str) else list(given)


def _kinds(given: Any) -> list[str]:
    kinds = list(dict.fromkeys(_words(given)))
    if not kinds or not set(kinds) <= set(_KINDS):
        raise pytest.UsageError(f"groupshared's devices are check, cpu and gpu, not {given!r}")
    return kinds


def _chosen_kinds(config: pytest.Config) -> list[str]:
    return _kinds(config.getoption("gs_device") or config.getini("gs_device"))


def _marked(node: pytest.Item) -> dict[str, Any]:
    """The keywords of a test's markers, of which the nearest wins."""
    markers = reversed(list(node.iter_markers("groupshared")))
    return {name: value for marker in markers for name, value in marker.kwargs.items()}


def _open(config: pytest.Config, make: Callable[..., _T], kind: str, **options: Any) -> _T:
    """Opens each kind once. A test is skipped if the machine lacks what it asks for."""
    opened, key = config.stash[_OPENED], repr((make, kind, sorted(options.items())))
    if key not in opened:
        try:
            opened[key] = make(kind, **options)
        except UnavailableError as error:
            opened[key] = str(error)
    found: _T | str = opened[key]
    if not isinstance(found, str):
        return found
    if os.environ.get("GROUPSHARED_REQUIRE_GPU") == "1":
        if not options:
            pytest.fail(found, pytrace=False)
        _open(config, make, kind)
    pytest.skip(found)


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    # Not `device` itself, which a project may define for ends of its own.
    if "gs_device_kind" in metafunc.fixturenames:
        suitable = _kinds(_marked(metafunc.definition).get("devices") or _KINDS)
        kinds = [kind for kind in _chosen_kinds(metafunc.config) if kind in suitable]
        metafunc.parametrize("gs_device_kind", kinds)


@pytest.fixture
def device(request: pytest.FixtureRequest, gs_device_kind: str) -> Iterator[Device]:
    """Each of groupshared's devices in turn. An error among its findings fails the test."""
    options = _marked(request.node)
    options = {name: value for name, value in options.items() if name not in ("devices", "allow")}
    device = _open(request.config, Device, gs_device_kind, **options)
    request.node.stash[_IN_USE], timeout = device, device.timeout
    yield device
    del request.node.stash[_IN_USE]
    try:
        device.timeout = timeout
        device.take_findings()
        device.take_output()
        device.wait()
    except Error:
        # The next test starts afresh after one that left a device unusable.
        request.config.stash[_OPENED].clear()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item: pytest.Item) -> Generator[None, None, None]:
    device = item.stash.get(_IN_USE, None)
    if device is None:
        return (yield)
    try:
        yield
    except Exception as failure:
        # A race may well be why the results are wrong.
        for finding in _take_messages(item, device):
            failure.add_note(str(finding))
        raise
    device.wait()
    errors = []
    for finding in _take_messages(item, device):
        if finding.severity == "error":
            errors.append(str(finding))
        else:
            _warn(finding)
    if errors:
        pytest.fail("\n\n".join(errors), pytrace=False)


def _take_messages(item: pytest.Item, device: Device) -> list[Finding]:
    """Reports what was printed, and returns the findings that are not allowed."""
    if output := device.take_output():
        item.add_report_section("call", "printf", str(output))
    allowed = _words(_marked(item).get("allow", ()))
    return [finding for finding in device.take_findings() if finding.kind not in allowed]


def _warn(finding: Finding) -> None:
    text = str(finding).removeprefix("warning: ")
    warnings.warn(text, CheckWarning, stacklevel=1)


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    if file_path.suffix != ".toml" or not parent.config.getini("gs_jobs"):
        return None
    try:
        is_job = bool(JobTest.all_in(file_path))
    except Error:
        text = file_path.read_text(encoding="utf-8", errors="replace")
        is_job = all(re.search(sign, text) for sign in _SIGNS_OF_A_JOB)
    return JobFile.from_parent(parent, path=file_path) if is_job else None


class JobFile(pytest.File):
    """A job file, with an item for each of its tests on each device."""

    def collect(self) -> Iterator[pytest.Item]:
        try:
            tests = JobTest.all_in(self.path)
        except Error as error:
            raise self.CollectError(str(error)) from None
        for test in tests:
            own_name = test.name.removeprefix(str(self.path))
            name = own_name[2:] if own_name.startswith("::") else self.path.stem + own_name
            for kind in _chosen_kinds(self.config):
                yield JobItem.from_parent(self, name=f"{name}[{kind}]", test=test, kind=kind)


class JobItem(pytest.Item):
    """One test of a job file on one device, at each of its wave sizes."""

    def __init__(self, *, test: JobTest, kind: str, **keywords: Any) -> None:
        super().__init__(**keywords)
        self.test, self.kind = test, kind

    def runtest(self) -> None:
        verdicts = _open(self.config, Bench, self.kind).run(self.test)
        if failures := [str(verdict) for verdict in verdicts if verdict.outcome == "failed"]:
            pytest.fail("\n\n".join(failures), pytrace=False)
        if all(verdict.outcome == "skipped" for verdict in verdicts):
            pytest.skip(verdicts[0].reasons[0] if verdicts else "the job is for other devices")
        for verdict in verdicts:
            for finding in verdict.warnings:
                _warn(finding)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name
