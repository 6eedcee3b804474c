"""Usage: seeds.py FOLDER. Fills a folder for each fuzz run from the models, the manual, and a daemon's own files."""

import io
import json
import re
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from daemon_process import REPOSITORY, Daemon
from ply_files import ENCODINGS, columns, ply, torus
from rest_client import Client, Session, to_npy
from shadertoy_exports import buffer, main_image, shader, source, tab
from state_files import SPECKS, get_state, random_state, to_npz
from support import MODELS, RAMP, model_source

Seeds = Iterator[tuple[str, str | bytes]]

BUILTIN = sorted((REPOSITORY / "kernels" / "models").glob("*.glsl"))
CAMERA = {"eye": [1, 2, 3], "target": [0, 0, 0], "fov": 40}
CHANGES = [
    {"params": {"speed": 2, "target": [5, 0, 0]}, "dt": 0.01, "camera": CAMERA},
    {"pointer": {"x": 0.5, "y": 0.5, "down": True}, "keys": [65], "max_pairs": 1000},
]


def lines(*values: Any) -> bytes:
    return "".join(json.dumps(value) + "\n" for value in values).encode()


def examples(language: str) -> Iterator[str]:
    for page in sorted((REPOSITORY / "docs").glob("*.md")):
        yield from re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


def models() -> Seeds:
    for text in [*(file.read_text() for file in BUILTIN + sorted(MODELS.glob("*.glsl"))), *examples("glsl")]:
        yield "model.source" if text.startswith("/*{") else "model.webgl", text
    sample = main_image("colour = texture(iChannel0, pixel) + SHADE(iTime);")
    common = tab("Common", "#define SHADE(t) vec4(t)\n#if 1 < 2 && defined(SHADE)\nfloat kept;\n#endif\n")
    inputs = buffer("A"), source("keyboard"), source("texture", 5, "/media/a/noise.png", filter="mipmap", wrap="repeat")
    export = shader(common, tab("A", sample, *inputs), tab("Image", sample, buffer("A")), name="seed", username="")
    yield "model.shadertoy", export
    yield (
        "model.shadertoy",
        json.dumps(json.loads(export.replace("ctype", "type").replace("src", "filepath"))["Shader"]),
    )


def arrays() -> Seeds:
    state = random_state(np.random.default_rng(1))
    image = np.ones((2, 3, 2), "f4")
    records = np.zeros(3, [("x", "f8"), ("y", ">f4"), ("z", "i2"), ("velocity", "f4", 3), ("id", "u1")])
    others = np.asfortranarray(state["position"].astype(">f8")), image.astype("f2"), image.astype("u1")[None]
    for array in *state.values(), *others, image, records, np.arange(9, dtype="u1"), np.ones(5, bool):
        yield "array", to_npy(array)
        yield "state.npy", lines({}) + to_npy(array)
    yield "state.npy", lines({"columns": "x,y,skip,z=0"}) + to_npy(state["position"])
    yield "state.npz", lines({}) + to_npz(np.savez_compressed, heat=image, **state)
    yield "state.npz", lines({"columns": {"a": "position", "b": "skip"}}) + to_npz(a=state["position"], b=records)


def tables() -> Seeds:
    for encoding in ENCODINGS:
        ring = torus(3, 3)
        vertex = columns("x y z", [[0, 0, 0], [4, 0, 0], [1, 1, 0], [0, 4, 0], [-1, 2, 1]], "f8")
        vertex |= columns("red green blue", np.full((5, 3), 200), "u1")
        face = {"vertex_index": np.arange(5, dtype="i4")[None], "texcoord": np.ones((1, 10), "f4")}
        yield "mesh", ply(encoding, **ring)
        yield "mesh", ply(encoding, face=face, vertex=vertex)
        yield "state.ply", lines({"up": "z"}) + ply(encoding, **ring)
        yield (
            "state.ply",
            lines({"columns": "red:color_x,green:color_y,blue:color_z,color_w=1"}) + ply(encoding, vertex=vertex),
        )
    yield "state.csv", lines({"columns": "east:x,north:y,z=0,label:skip"}) + b'east,north,label\n1,2,"a,""b"\n'
    yield "state.csv", lines({"decimal": "comma"}) + b"\xef\xbb\xbfsep=;\r\n;x;y;z\r\n0;1,5;2;3e1\r\n"
    yield "state.csv", lines({}) + b"# x y z id\n1 2 3 1\n\n4\t5 6 0 # last\n"


def requests() -> Seeds:
    picture = {"width": 64, "height": 48, "camera": CAMERA, "size": 2, "brightness": 1}
    colours = {"color": "velocity.x", "colormap": "ice", "range": [0, 1]}
    messages = {"ack": 1, "ping": 5, "fps": 10, "window": 2}, picture | colours, {"key": True}, {"camera": None}
    for file in BUILTIN:
        request = {"name": "seed", "model": file.stem, "seed": 1, "rate": "max", "paused": True, "measure_every": 5}
        header = re.match(r"/\*(\{.*?\})\*/", file.read_text(), re.DOTALL)
        declared = json.loads(header[1]) if header else {}
        params = {name: param["default"] for name, param in declared.get("params", {}).items()}
        request |= {key: declared[key] for key in ("count", "size") if key in declared} | {"files": {}}
        yield "settings", lines(request | {"params": params}, *CHANGES)
        for query in (
            {"format": "u16", "fields": "id", "field_bits": 8, "max_points": 100},
            {"format": "packed", "bits": 10, "window": 2},
            {"format": "jpeg", "quality": 50},
            {"format": "vp8", "bitrate": 100000} | picture,
        ):
            yield "stream", lines({"model": file.stem}, query, *messages)


def checkpoint(session: Session) -> bytes:
    session.step(3)
    file = session.request("GET", "/checkpoint").body
    return lines(json.loads(np.load(io.BytesIO(file))["shoal/meta"].tobytes())) + file


def saved_runs(api: Client) -> Seeds:
    births = model_source(population={"start": 2}, measures={"x": {"mean": "p.position.x"}})
    for name, text in {"specks": SPECKS, "ramp": RAMP, "births": births}.items():
        api.put_model(name, text)
        with api.create(name, name, measure_every=2) as session:
            session.patch(**CHANGES[1])
            if name == "specks":
                session.upload(**random_state(np.random.default_rng(1)))
                for kind in "npz", "ply", "csv":
                    yield f"state.{kind}", lines({}) + get_state(session, kind)
            yield "checkpoint", checkpoint(session)
            yield "job", session.request("GET", "/log").body


def logs(api: Client, state_dir: Path) -> Seeds:
    with api.create("flock", "boids", count=4) as session:
        for change in CHANGES:
            session.step(2)
            session.patch(**change)
        session.put_source(session.request("GET", "/source").body.decode())
        session.reset()
        session.patch(dt=0.02)
        yield "log", next(state_dir.glob("sessions/*-flock/log")).read_bytes()
        yield "job", session.request("GET", "/log").body


def jobs() -> Seeds:
    yield from (("job", text) for text in examples("json") if '"steps"' in text)
    sweep = {"params.speed": {"from": 1, "to": 2, "by": 0.5}, "dt": {"from": 0.01, "to": 0.02, "count": 2}}
    outputs = [{"format": "png", "fps": 24, "width": 32, "camera": CAMERA}, {"format": "csv", "fields": ["position"]}]
    attachments = {"start": {"text": "1,2,3"}, "saved": {"base64": "UEsFBg=="}}
    job = {"name": "seed", "steps": 9, "sweep": sweep, "outputs": outputs, "attachments": attachments}
    yield "job", json.dumps(job | {"checkpoint": "saved", "schedule": [{"step": 1, "state": "start", "up": "z"}]})
    yield "job", json.dumps(job | {"model": "boids", "state": "start", "columns": "x,y,z", "files": {"mesh": "start"}})


def worker_messages(api: Client) -> Seeds:
    with api.create("flock", "boids", count=4) as session:
        meta = json.loads(checkpoint(session).partition(b"\n")[0])
        shown = session.get()
    keys = "status", "step", "time", "alive", "error", "steps_per_second", "gpu_bytes"
    state = {key: shown[key] for key in keys} | {"version": 1, "work": 0.5}
    error = {"code": "not_finite", "message": "stopped", "step": 3}
    described = {"step": 3} | {key: meta[key] for key in ("settings", "model", "made_by")}
    answers = {
        "create": {"state": state},
        "change": {"state": state, "result": {"step": 3, "count": 4, "renewed": [], "from_init": []} | CHANGES[0]},
        "step": {"id": 0, "state": state | {"status": "failed", "error": error}, "error": error},
        "restore": {"state": state, "result": described, "attached": True},
        "frame": {"result": {"header": {"key": True}, "size": 0, "version": 1, "coarse": False}},
        "describe": {"state": state, "result": described, "attached": True},
        "check": {"error": error},
        "checkpoint": {"result": {"step": 3}, "attached": "PK"},
    }
    yield "worker", json.dumps(answers)
    yield from (("worker", json.dumps({op: answer})) for op, answer in answers.items())
    yield "worker", json.dumps({"restore": answers["restore"] | {"attached": RAMP}})


def main(folder: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch, Daemon(Path(scratch), "--device", "cpu") as daemon:
        api = Client(daemon.port, daemon.token())
        made = *saved_runs(api), *logs(api, daemon.state_dir), *worker_messages(api)
    for number, (name, seed) in enumerate([*models(), *arrays(), *tables(), *requests(), *jobs(), *made]):
        (folder / name).mkdir(parents=True, exist_ok=True)
        (folder / name / str(number)).write_bytes(seed.encode() if isinstance(seed, str) else seed)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
