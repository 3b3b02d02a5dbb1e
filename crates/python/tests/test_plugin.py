"""The plug-in, in pytest runs of its own."""

import pytest
from support import RACE, REPOSITORY
from test_jobs import JOB

import groupshared as gs


@pytest.fixture
def run(pytester):
    def run(*flags):
        return pytester.runpytest_inprocess("-v", "-W", "default", *flags)

    return run


@pytest.fixture(autouse=True)
def numpy_stays_loaded():
    # pytester forgets the modules that a run imports, and numpy cannot be imported twice.
    import groupshared._arrays  # noqa: F401


def test_a_race_fails_its_test_and_no_other(pytester, run):
    pytester.makepyfile(
        f"""
import numpy as np, pytest
def race(device):
    device.kernel(source={RACE!r}).run(groups=1, Out=np.zeros(64))
def test_race(device):
    race(device)
def test_next(device):
    pass
@pytest.mark.groupshared(allow="race")
def test_allowed(device):
    race(device)
@pytest.mark.groupshared(devices=["check"])
def test_wrong_too(device):
    race(device)
    assert False
@pytest.mark.groupshared(devices="check", wave_size=8)
def test_warning(device):
    text = "RWBuffer<uint> B; [numthreads(1, 1, 1)] void main() {{ B[WaveGetLaneCount()] = 1; }}"
    device.kernel(source=text, hlsl_version=2021).run(groups=1, B=np.zeros(8))
"""
    )
    result = run("--gs-device", "check,cpu")
    result.assert_outcomes(passed=6, failed=2, warnings=1)
    result.stdout.fnmatch_lines(
        [
            "*test_race[[]check[]] FAILED*",
            "*_ test_race[[]check[]] _*",
            "*tile[[]i[]] = i;*",
            "*_ test_wrong_too[[]check[]] _*",
            "*tile[[]i[]] = i;*",
            "*CheckWarning*",
        ]
    )


def test_a_missing_gpu_is_a_skip_unless_it_is_required(pytester, monkeypatch):
    pytester.makepyfile("def test_any(device): pass")
    monkeypatch.setenv("WGPU_BACKEND", "none")
    monkeypatch.setenv("GROUPSHARED_REQUIRE_GPU", "1")
    pytester.runpytest_subprocess().assert_outcomes(passed=2, errors=1)
    monkeypatch.delenv("GROUPSHARED_REQUIRE_GPU")
    pytester.runpytest_subprocess().assert_outcomes(passed=2, skipped=1)


def test_a_projects_own_device_and_toml_files_are_left_alone(pytester, run):
    pytester.makefile(".toml", other="version = 1\n[broken", cargo="[package]\nversion = '1'")
    pytester.makepyfile(
        """
        import pytest
        @pytest.fixture
        def device(): return "cuda"
        def test_own(device): assert device == "cuda"
        """
    )
    run().assert_outcomes(passed=1)


def test_job_files_are_tests(pytester, run):
    cases = "[[test]]\nname = 'right'\n[[test]]\nname = 'wrong'\nexpect.Values = [3, 5]"
    pytester.makefile(".toml", plain=JOB, several=JOB + cases, only=JOB + "devices = ['cpu']")
    pytester.makeini("[pytest]\ngs_device = check cpu")
    result = run()
    result.assert_outcomes(passed=5, failed=2, skipped=1)
    result.stdout.fnmatch_lines(["plain.toml::plain[[]cpu[]] PASSED*", "*is 4, expected 5*"])
    run("several.toml::right[cpu]").assert_outcomes(passed=1)
    run("-o", "gs_jobs=false").assert_outcomes()

    pytester.makefile(".toml", broken=JOB.replace("frames", "frmaes"))
    run("broken.toml").stdout.fnmatch_lines(["*did you mean `frames`*"])


def test_every_job_of_the_projects_own_suite_is_collected(run):
    folder = REPOSITORY / "tests"
    count = sum(len(gs.JobTest.all_in(path)) for path in folder.rglob("*.toml"))
    result = run(folder, "--collect-only", "--gs-device", "cpu", "-p", "no:cacheprovider")
    result.stdout.fnmatch_lines([f"*{count} tests collected*"])
