"""The time that it takes to read a large mesh."""

from statistics import median

from ply_files import ply, torus
from workloads import REPEATS, Bench, Result, seconds

SOURCE = """/*{"count": 1, "fields": {"position": "vec3"}, "view": {"mesh": "%s"}}*/
void init(inout Particle p) {}
void update(inout Particle p) {}
"""


def mesh_time(bench: Bench, encoding: str, triangles: int) -> Result:
    """Of new source that names a file of triangles with normals and UVs, less that of source that names a cube."""
    shape = torus(triangles // 512, 256)
    shape["face"]["vertex_indices"] = shape["face"]["vertex_indices"][:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)
    size = bench.client.put_file("bench.ply", ply(encoding, **shape)).json()["bytes"]
    bench.client.put_model("bench", SOURCE % "cube")
    with bench.client.create("bench", "bench") as session:
        times = [[seconds(session.put_source, SOURCE % name) for name in ("bench.ply", "cube")] for _ in range(REPEATS)]
    bench.client.request("DELETE", "/v1/files/bench.ply")
    return Result(1e3 * median(file - cube for file, cube in times), {"triangles": triangles, "file_mb": size / 1e6})
