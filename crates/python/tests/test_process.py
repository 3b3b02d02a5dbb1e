"""Threads, signals and forks. What could hang runs in another interpreter."""

import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from support import scaler, script

on_host = pytest.mark.parametrize("kind", ["cpu", "check"])
on_unix = pytest.mark.skipif(not hasattr(os, "fork"), reason="it needs fork and kill")

# `spin` never ends, and `when_spinning` acts on another thread once it has started. That thread
# could not run at all if the GIL were held.
PREAMBLE = """
        import os, signal, sys, threading, time, numpy as np, groupshared as gs, support
        device = gs.Device(sys.argv[1], threads=2)
        flag, scale = device.buffer(64, "u4"), support.scaler(device)
        body = "Flag[id.x] = 1; [loop] while (Flag[id.x] > step) Flag[id.x] += step;"
        endless = support.kernel(device, "RWBuffer<uint> Flag; uint step;", body).bind(Flag=flag)

        def spin():
            endless.run(threads=64)

        def await_spin(seen=flag.view() if device.kind != "gpu" else None):
            while not seen.any():
                time.sleep(0.001)
            time.sleep(0.02)

        def when_spinning(act):
            flag.clear()
            threading.Thread(target=lambda: (await_spin(), act())).start()

        def ctrl_c():
            os.kill(os.getpid(), signal.SIGINT)

        def outcome(act):
            try:
                act()
                return "done"
            except BaseException as error:
                return type(error).__name__

        def works(kernel=scale):
            values = np.ones(4096, "f4")
            kernel.run(threads=4096, Values=values, scale=2)
            assert (values == 2).all()

        def in_child(*acts):
            if (child := os.fork()) == 0:
                signal.alarm(120)
                print(*map(outcome, acts), flush=True)
                sys.exit()
            assert os.waitpid(child, 0)[1] == 0
"""


def run(kind, text):
    return script(PREAMBLE + text, kind).split()


def test_threads_share_a_kernel(device):
    scale = scaler(device)

    def work(factor):
        values = np.ones(16, "f4")
        for _ in range(10):
            scale.run(threads=16, Values=values, scale=factor)
        return set(values.tolist())

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, [1, 2, 3, 4])) == [{1}, {2**10}, {3**10}, {4**10}]


@on_unix
@on_host
def test_ctrl_c_stops_an_endless_kernel(kind):
    text = """
        for _ in range(2):
            when_spinning(ctrl_c)
            print(outcome(spin), outcome(works))
        print(outcome(lambda: (ctrl_c(), time.sleep(60))))

        signal.signal(signal.SIGINT, lambda *_: print("handled"))
        when_spinning(ctrl_c)
        print(outcome(spin), outcome(works))

        signal.signal(signal.SIGINT, signal.SIG_IGN)
        device.timeout = 0.3
        when_spinning(ctrl_c)
        print(outcome(spin))
    """
    stopped = ["KeyboardInterrupt", "done"] * 2 + ["KeyboardInterrupt"]
    assert run(kind, text) == [*stopped, "handled", "InterruptError", "done", "DeviceTimeoutError"]


@on_unix
@on_host
def test_ctrl_c_stops_a_wait_for_another_thread_which_does_not_block_the_exit(kind):
    text = """
        threading.Thread(target=spin, daemon=True).start()
        await_spin()
        threading.Timer(0.1, ctrl_c).start()
        print(outcome(works))
    """
    assert run(kind, text) == ["KeyboardInterrupt"]


@on_unix
def test_ctrl_c_stops_a_profile():
    text = """
        threading.Timer(0.3, ctrl_c).start()
        print(outcome(lambda: endless.line_costs(threads=64)), outcome(works))
    """
    assert run("check", text) == ["KeyboardInterrupt", "done"]


@on_host
def test_one_thread_interrupts_another(kind):
    text = """
        interrupt = gs.Interrupt()
        when_spinning(interrupt.set)
        print(outcome(spin), outcome(works), interrupt.is_set())
        interrupt.clear()
        print(outcome(works))
    """
    assert run(kind, text) == ["InterruptError", "InterruptError", "True", "done"]


@on_unix
@on_host
def test_a_forked_child_goes_on_with_its_parents_kernels(kind):
    text = """
        device.timeout = 0.05
        print(outcome(spin))

        def stopped():
            device.timeout = None
            when_spinning(ctrl_c)
            spin()

        in_child(spin, stopped, works)
        device.timeout = None
        print(outcome(works))
    """
    timeout = "DeviceTimeoutError"
    assert run(kind, text) == [timeout, timeout, "KeyboardInterrupt", "done", "done"]


@on_unix
@on_host
def test_a_child_that_is_forked_during_a_dispatch_gets_an_error(kind):
    text = """
        threading.Thread(target=spin, daemon=True).start()
        await_spin()
        in_child(works, flag.numpy, lambda: gs.Device("cpu"))
    """
    assert run(kind, text) == ["UnavailableError"] * 3


@on_unix
@pytest.mark.groupshared(devices="gpu")
def test_a_forked_child_has_no_gpu_but_has_the_cpu(device):
    text = """
        works()
        pending = flag.numpy_async()
        fresh = lambda kind: lambda: works(support.scaler(gs.Device(kind)))
        in_child(works, pending.result, fresh("gpu"), fresh("auto"))
        print(outcome(works))
    """
    assert run(device.kind, text) == ["UnavailableError"] * 3 + ["done", "done"]


def test_importing_loads_neither_numpy_nor_a_driver_and_starts_no_thread():
    text = """
        import sys, pathlib, groupshared
        assert "numpy" not in sys.modules
        if sys.platform == "linux":
            assert "vulkan" not in pathlib.Path("/proc/self/maps").read_text()
            assert len(list(pathlib.Path("/proc/self/task").iterdir())) == 1
        print("clean")
    """
    assert script(text) == "clean\n"
