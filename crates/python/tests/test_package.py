"""The command, the examples, the manual and the stubs."""

import ast
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from support import EXAMPLES, REPOSITORY, python, script

import groupshared as gs


def test_the_command(tmp_path):
    np.save(tmp_path / "in.npy", [1, 2])
    assert python("-m", "groupshared", "--version").stdout == f"groupshared {gs.__version__}\n"
    flags = [
        "--threads",
        "2",
        "--in",
        f"Values={tmp_path}/in.npy",
        "--set",
        "scale=21",
        "--print",
        "Values",
    ]
    done = python("-m", "groupshared", "run", EXAMPLES / "scale.hlsl", "--device", "cpu", *flags)
    assert (done.returncode, "42" in done.stdout) == (0, True), done.stderr
    assert python("-m", "groupshared", "no-such-command").returncode == 2


def test_the_tour(device):
    done = python(EXAMPLES / "tour.py", device.kind)
    assert (done.returncode, done.stdout.count("right on")) == (0, 4), done.stderr


@pytest.mark.parametrize("page", ["README.md", "docs/python.md", "crates/python/README.md"])
def test_the_first_example_of_each_page(page, tmp_path):
    text = (REPOSITORY / page).read_text(encoding="utf-8")
    example = re.search(r"```python\n(.*?)```", text, re.DOTALL)[1]
    shutil.copy(EXAMPLES / "scale.hlsl", tmp_path)
    assert script(example + "print(values[127])", cwd=tmp_path).endswith("381.0\n")


def test_the_dask_kernel_is_a_box_filter(device):
    blur = device.kernel(EXAMPLES / "dask_blur.hlsl", "blur", defines={"RADIUS": 1})
    picture = np.random.default_rng(0).integers(0, 1000, (16, 32))
    out, padded = np.zeros_like(picture), np.pad(picture, 1)
    blur.run(threads=(32, 16), Input=picture, Output=out)
    assert {finding.kind for finding in device.take_findings()} <= {"resource-out-of-range"}
    boxes = np.lib.stride_tricks.sliding_window_view(padded, (3, 3))
    np.testing.assert_array_equal(out, boxes.sum(axis=(2, 3)))


def test_dask_matches_one_process_and_survives_the_loss_of_a_worker():
    pytest.importorskip("distributed")
    done = python(EXAMPLES / "dask_blur.py", "--gib", "0.1", "--block", "512", "--kill-worker")
    assert done.stdout.endswith("every block matches\n"), done.stderr
    assert int(re.search(r"killed a worker with (\d+) of", done.stdout)[1]) > 0


def test_the_stubs_have_the_modules_docstrings():
    def pairs(node, owner):
        for part in node.body:
            if not isinstance(part, ast.ClassDef | ast.FunctionDef) or part.name.startswith("_"):
                continue
            if not any(ast.unparse(it).endswith(".setter") for it in part.decorator_list):
                yield part, getattr(owner, part.name)
                if isinstance(part, ast.ClassDef):
                    yield from pairs(part, getattr(owner, part.name))

    stub = ast.parse(Path(gs.__file__).with_name("_native.pyi").read_text(encoding="utf-8"))
    found = list(pairs(stub, gs._native))
    assert len(found) > 100
    for part, real in found:
        assert ast.get_docstring(part).split() == real.__doc__.split(), part.name
