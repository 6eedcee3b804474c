"""The time that it takes to read a large mesh."""

from statistics import median

from ply_files import ply, torus
from workloads import REPEATS, Bench, Result, seconds

SOURCE = """/*{"count": 1, "fields": {"position": "vec3"}, "view": {"mesh": "%s"}}*/
void init(inout Particle p) {}
void update(inout Particle p) {}
"""


def mesh_time(bench: Bench, encoding: str) -> Result:
    """Of new source that names a file of 2^20 triangles with normals and UVs."""
    shape = torus(2048, 256)
    shape["face"]["vertex_indices"] = shape["face"]["vertex_indices"][:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)
    size = bench.client.put_file("bench.ply", ply(encoding, **shape)).json()["bytes"]
    bench.client.put_model("bench", SOURCE % "cube")
    with bench.client.create("bench", "bench") as session:
        times = [[seconds(session.put_source, SOURCE % name) for name in ("bench.ply", "cube")] for _ in range(REPEATS)]
    bench.client.request("DELETE", "/v1/files/bench.ply")
    file_ms, cube_ms = (1e3 * median(column) for column in zip(*times, strict=True))
    return Result(file_ms, {"file_mb": size / 1e6, "with_a_cube_ms": cube_ms})
