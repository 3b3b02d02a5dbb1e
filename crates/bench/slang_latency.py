"""Times Slang with lavapipe from source to the end of a first dispatch of one group.

Run by src/measures/compile.rs, which passes a JSON file of jobs. Prints the seconds of each run of
each job. Start-up, the creation of resources and one first compilation are left out.
"""

import json
import re
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np
import slangpy as spy

FORMATS = {"R8G8B8A8_UNORM": spy.Format.rgba8_unorm, "R32_FLOAT": spy.Format.r32_float}


def open_lavapipe() -> spy.Device:
    for adapter in spy.Device.enumerate_adapters(spy.DeviceType.vulkan):
        if "llvmpipe" in adapter.name:
            return spy.Device(
                type=spy.DeviceType.vulkan,
                adapter_luid=adapter.luid,
                enable_rhi_validation=False,
                enable_hot_reload=False,
            )
    sys.exit("Vulkan has no adapter named llvmpipe; see VK_DRIVER_FILES")


def create(device: spy.Device, resource: dict[str, Any]) -> Any:
    if resource["kind"] == "sampler":
        return device.create_sampler()
    words = np.array(resource["words"], dtype=np.uint32)
    if resource["kind"] == "constants":
        return words
    if resource["kind"] == "texture":
        width, height, depth = resource["size"]
        return device.create_texture(
            type=spy.TextureType.texture_2d if depth == 1 else spy.TextureType.texture_3d,
            format=FORMATS[resource["format"]],
            width=width,
            height=height,
            depth=depth,
            usage=spy.TextureUsage.shader_resource | spy.TextureUsage.unordered_access,
        )
    usage = spy.BufferUsage.shader_resource | spy.BufferUsage.unordered_access
    return device.create_buffer(usage=usage, data=words)


def first_dispatch(device: spy.Device, job: dict[str, Any], serial: int) -> float:
    resources = {name: create(device, resource) for name, resource in job["resources"].items()}
    # On Vulkan, Slang would put b0, t0 and u0 all at one binding.
    source = re.sub(r": register\(\w+\)", "", job["source"])
    session = device.create_slang_session()
    device.wait()

    start = time.perf_counter()
    module = session.load_module_from_source(f"{job['name']}{serial}", source)
    program = session.link_program([module], [module.entry_point("main")])
    pipeline = device.create_compute_pipeline(program)
    encoder = device.create_command_encoder()
    with encoder.begin_compute_pass() as compute:
        cursor = spy.ShaderCursor(compute.bind_pipeline(pipeline))
        for name, resource in resources.items():
            if isinstance(resource, np.ndarray):
                cursor[name].dereference().set_data(resource)
            else:
                cursor[name] = resource
        compute.dispatch_compute([1, 1, 1])
    device.submit_command_buffer(encoder.finish())
    device.wait()
    return time.perf_counter() - start


def main() -> None:
    request = json.loads(Path(sys.argv[1]).read_text(encoding="utf-8"))
    device = open_lavapipe()
    first_dispatch(device, request["jobs"][0], request["runs"])
    runs = range(request["runs"])
    print(
        json.dumps([[first_dispatch(device, job, run) for run in runs] for job in request["jobs"]])
    )


main()
