"""Compiling, reflection, export and pickles."""

import pickle
import shutil

import numpy as np
import pytest
from support import REPOSITORY, kernel, scaler, script, source

import groupshared as gs

OUT = "RWBuffer<uint> Out;"
BYTECODE = REPOSITORY / "tests/bytecode/memory.cso"
UNITY = f"""#pragma kernel main
#pragma multi_compile _ FAST
#ifdef FAST
#include "fast.h"
#else
#define N 1
#endif
{source(OUT, "Out[0] = N;")}"""


def result_of(kernel):
    out = np.zeros(1, "u4")
    kernel.run(groups=1, Out=out)
    return out[0]


def test_defines_and_includes(device, tmp_path):
    (tmp_path / "two.h").write_text("#define TWO 2")
    text = source(f"#include <two.h>\n#ifdef OFF\n#error\n#endif\n{OUT}", "Out[0] = TWO * N + ON;")
    defines = {"N": 20, "ON": True, "OFF": False}
    asked = []
    for include in [
        tmp_path,
        ["nowhere", str(tmp_path)],
        {"two.h": b"#define TWO 2"},
        lambda name, includer: asked.append((name, includer.name)) or "#define TWO 2",
    ]:
        assert result_of(device.kernel(source=text, defines=defines, include=include)) == 41
    assert asked == [("two.h", "source.hlsl")]


def test_an_include_callback_may_raise_but_not_compile():
    with pytest.raises(KeyError, match=r"a\.h"):
        gs.Shader(source='#include "a.h"', include=lambda name, _: {}[name])
    with pytest.raises(gs.InvalidError, match="cannot compile"):
        gs.Shader(source='#include "a.h"', include=lambda *_: gs.Shader(source=""))


def test_a_compile_error_shows_its_lines_and_pickles():
    with pytest.raises(gs.CompileError) as caught:
        gs.Device("check").kernel("broken.hlsl", source=source(OUT, "\nOut[0] = missing;"))
    for error in [caught.value, pickle.loads(pickle.dumps(caught.value))]:
        assert isinstance(error, gs.Error)
        assert "3 │ Out[0] = missing; }" in str(error)
        first = error.diagnostics[0]
        assert (first.file, first.line, first.column) == ("broken.hlsl", 3, 10)


def test_what_would_not_ship_is_a_warning_or_under_a_profile_an_error():
    device, text = gs.Device("check"), source(OUT, "assert(id.x == 0);")
    with pytest.warns(gs.CompileWarning, match="assert") as caught:
        device.kernel(source=text)
    assert caught[0].filename == __file__
    with pytest.raises(gs.CompileError):
        device.kernel(source=text, profile="cs_5_0")


def test_entry_points_and_variants():
    shader = gs.Shader(source=UNITY, include={"fast.h": "#define N 2"})
    variants, device = shader.variants("each_keyword"), gs.Device("cpu")
    assert shader.entry_points == ["main"]
    assert [it.defines for it in variants] == [(), (("FAST", "1"),)]
    assert [result_of(device.kernel(shader, it)) for it in variants] == [1, 2]


def test_bytecode(device):
    shader = gs.Shader(bytecode=BYTECODE.read_bytes())
    assert shader.is_bytecode
    assert "dcl_thread_group" in shader.disassemble()
    copy = pickle.loads(pickle.dumps(device.kernel(shader)))
    assert copy.resources == device.kernel(BYTECODE).resources
    with pytest.raises(gs.CompileError):
        device.kernel(bytecode=b"DXBC")


def test_reflection():
    text = """
        cbuffer P : register(b2) { float a; row_major float2x3 m; float2 taps[2]; uint n = 5; };
        TextureCube<unorm float4> Sky; SamplerState S; AppendStructuredBuffer<int3> Out;
        groupshared int tile[8];
        [numthreads(8, 4, 2)] void main() { tile[0] = n; Out.Append(tile[n]); }"""
    program = gs.Shader(source=text).compile()
    assert (program.name, program.group_size, program.groupshared_bytes) == ("main", (8, 4, 2), 32)
    sky, out, block = (program.resources[name] for name in ["Sky", "Out", "P"])
    assert (sky.used, sky.dimension, sky.format, sky.dtype) == (
        False,
        "cube",
        "R8G8B8A8_UNORM",
        "4u1",
    )
    assert (out.type, out.writable, out.has_counter) == ("AppendStructuredBuffer<int3>", True, True)
    assert [(it.name, it.offset) for it in block.layout.members] == [
        ("a", 0), ("m", 16), ("taps", 48), ("n", 72)
    ]  # fmt: skip
    assert (block.register, block.defaults[72], program.resources["S"].dtype) == ("b2", 5, None)
    matrix, taps = program.constants["m"].layout, program.constants["taps"].layout
    assert (matrix.row_major, matrix.dtype, taps.stride) == (True, "(2,3)f4", 16)


def test_export_and_machine_code():
    scale = scaler(gs.Device("cpu"))
    assert scale.program.to_spirv()[:4] == bytes([3, 2, 0x23, 7])
    assert "kernel void" in scale.program.to_msl()
    assert "@compute" in scale.program.to_wgsl()
    assert "mul" in scale.cpu_code()[0].machine_code


def test_a_pickle_needs_no_file_and_reopens_its_kind_of_device(device, tmp_path):
    folder = tmp_path / "shaders"
    folder.mkdir()
    (folder / "fast.h").write_text("#define N (BASE + extra)\nuint extra;")
    (folder / "main.compute").write_text(UNITY)
    shader = gs.Shader(folder / "main.compute", defines={"BASE": 40}, hlsl_version=2021)
    alone = pickle.dumps(shader)
    fast = gs.Device(device.kind, timeout=99).kernel(shader, shader.variants("each_keyword")[1])
    (tmp_path / "all").write_bytes(pickle.dumps((alone, fast.program, fast.bind(extra=2))))
    shutil.rmtree(folder)
    printed = script(
        """
        import pickle, test_shaders as t
        alone, program, kernel = pickle.load(open("all", "rb"))
        shader, device = pickle.loads(alone), kernel.device
        others = device.kernel(program), device.kernel(shader, shader.variants("each_keyword")[1])
        print(device.kind, device.timeout, *map(t.result_of, (kernel, *others)))""",
        cwd=tmp_path,
    )
    assert printed.split() == [device.kind, "99.0", "42", "40", "40"]


def test_a_process_compiles_a_pickled_kernel_once():
    device = gs.Device("cpu", threads=1, require=["doubles"], require_limits={"buffers": 2})
    pickled = pickle.dumps(kernel(device, OUT, "Out[0] = 3;"))
    first = pickle.loads(pickled)
    assert result_of(first) == 3
    spent, second = first.device.compile_time, pickle.loads(pickled)
    assert (result_of(second), second.device, second.device.compile_time) == (
        3,
        first.device,
        spent,
    )
    assert second.device.info.driver == "1 thread"
    with pytest.raises(TypeError, match="stays on its device"):
        pickle.dumps(first.bind(Out=first.device.buffer(1, "u4")))


@pytest.mark.parametrize(
    ("arguments", "error", "words"),
    [
        ({}, gs.InvalidError, "needs a path"),
        ({"shader": "absent.hlsl"}, gs.FileError, "absent.hlsl"),
        ({"shader": source(OUT, "")}, gs.InvalidError, "source="),
        ({"source": "", "bytecode": b""}, gs.InvalidError, "not both"),
        ({"source": "", "define": {}}, TypeError, "did you mean `defines`"),
        ({"source": source(OUT, ""), "entry": "mian"}, gs.CompileError, "mian"),
        ({"shader": gs.Shader(source=""), "row_major": True}, gs.InvalidError, "already"),
    ],
)
def test_misuse(arguments, error, words):
    with pytest.raises(error, match=words):
        gs.Device("check").kernel(**arguments)
