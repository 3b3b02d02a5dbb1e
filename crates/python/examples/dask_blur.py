"""Blurs a picture that is larger than memory on a Dask cluster, and again in one process.

    pip install 'dask[array,distributed]'
    python dask_blur.py --kill-worker

Kernels go to the workers as pickles, and each worker compiles them once. The cluster here is local.
For many machines, give `Client` the address of your own.
"""

import argparse
import math
import sys
import time
import zlib
from pathlib import Path
from typing import Any

import dask.array as da
import numpy as np
import psutil
from distributed import Client, LocalCluster, as_completed, futures_of
from numpy.typing import NDArray

import groupshared as gs

RADIUS = 1
Block = NDArray[np.uint32]


def make(kernel: gs.Kernel, top: int, left: int, side: int) -> Block:
    block = np.zeros((side, side), np.uint32)
    kernel.run(threads=(side, side), Output=block, origin=(left, top))
    return block


def blur(block: Block, kernel: gs.Kernel) -> Block:
    result = np.zeros_like(block)
    kernel.run(threads=block.shape[::-1], Input=block, Output=result)
    return result


def checksum(block: Block) -> Block:
    return np.full((1, 1), zlib.crc32(np.ascontiguousarray(block).data), np.uint32)


def graph(noise: gs.Kernel, box: gs.Kernel, blocks: int, side: int) -> Any:
    """The checksum of each block of the blurred picture."""

    def load(block_id: tuple[int, int]) -> Block:
        return make(noise, block_id[0] * side, block_id[1] * side, side)

    meta = np.empty((0, 0), np.uint32)
    picture = da.map_blocks(load, chunks=((side,) * blocks,) * 2, meta=meta)
    blurred = picture.map_overlap(blur, depth=RADIUS, boundary="none", meta=meta, kernel=box)
    return blurred.map_blocks(checksum, chunks=(1, 1), meta=meta)


def on_cluster(checksums: Any, workers: int, memory: str, kill_worker: bool) -> Block:
    cluster = LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        memory_limit=memory,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
    )
    with cluster, Client(cluster) as client:
        checksums = client.persist(checksums)
        if kill_worker:
            futures = futures_of(checksums)
            for done, _ in enumerate(as_completed(futures)):
                if done >= len(futures) // 4:
                    break
            victim = psutil.Process(cluster.workers[0].pid)
            victim.kill()
            left = sum(not future.done() for future in futures)
            print(f"killed a worker with {left} of {len(futures)} blocks to go")
        return np.asarray(checksums.compute())


def in_one_process(noise: gs.Kernel, box: gs.Kernel, blocks: int, side: int) -> Block:
    """Makes each block with a margin of its own, so nothing is exchanged."""
    checksums = np.zeros((blocks, blocks), np.uint32)
    for row, column in np.ndindex(blocks, blocks):
        top, left = ((index * side - RADIUS) % 2**32 for index in (row, column))
        block = make(noise, top, left, side + 2 * RADIUS)
        for edges, index in ((block, row), (block.T, column)):
            edges[: RADIUS * (index == 0)] = 0
            edges[side + RADIUS * (2 - (index == blocks - 1)) :] = 0
        checksums[row, column] = checksum(blur(block, box)[RADIUS:-RADIUS, RADIUS:-RADIUS])[0, 0]
    return checksums


def main() -> None:
    machine = psutil.virtual_memory().total / 2**30
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--gib", type=float, default=1.1 * machine, help="the picture's least size")
    parser.add_argument("--block", type=int, default=2048, help="texels along a block's side")
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--memory", default="3GiB", help="for each worker")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--kill-worker", action="store_true", help="a quarter of the way through")
    flags = parser.parse_args()

    # Dask runs the blocks side by side, so each kernel keeps to one core.
    device = gs.Device(flags.device, threads=1)
    shader = gs.Shader(Path(__file__).with_suffix(".hlsl"), defines={"RADIUS": RADIUS})
    noise, box = device.kernel(shader, "noise"), device.kernel(shader, "blur")
    blocks = math.ceil(math.sqrt(flags.gib * 2**30 / 4) / flags.block)
    size = 4 * (blocks * flags.block) ** 2 / 2**30
    print(f"{size:.1f} GiB in {blocks**2} blocks; the machine has {machine:.1f} GiB")

    start = time.perf_counter()
    checksums = graph(noise, box, blocks, flags.block)
    found = on_cluster(checksums, flags.workers, flags.memory, flags.kill_worker)
    middle = time.perf_counter()
    print(f"{flags.workers} workers of {flags.memory}: {middle - start:.1f} s")
    expected = in_one_process(noise, box, blocks, flags.block)
    print(f"one process: {time.perf_counter() - middle:.1f} s")
    if not np.array_equal(found, expected):
        sys.exit(f"{np.count_nonzero(found != expected)} blocks differ")
    print("every block matches")


if __name__ == "__main__":
    main()
