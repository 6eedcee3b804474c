"""`shoal run`: what a job file says, and what comes out."""

import base64
import io
import json
import os
import pty
import re
from html.parser import HTMLParser

import numpy as np
import pytest
from PIL import Image

from batches import WALK, Batch, column, files_of, read_csv, walk
from daemon_process import REPOSITORY
from rest_client import to_npy
from support import image_source
from test_docs import blocks

PHOTO = image_source(
    "vec4 show(vec2 at) { return texture(images.photo, at / sim.size); }",
    images={"photo": {"file": "usual.png"}, "picture": {}},
    render=[{"pixels": "show", "into": "picture"}],
)


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(path.read_text())

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, dict(attrs)))

    def handle_data(self, data):
        self.text += data

    def all(self, wanted):
        return [attributes for tag, attributes in self.tags if tag == wanted]


def attached(content):
    return {"base64": base64.b64encode(content).decode()}


def test_a_run_equals_the_live_session(tmp_path, create):
    settings = {"count": 256, "seed": 3, "params": {"speed": 2}}
    name = '<script>alert("&")</script>'
    job = {"name": name, "model": "boids", "steps": 30, "paused": False, "rate": 1} | settings
    job |= {"schedule": [{"step": 12, "params": {"target": [5, 0, 0]}}], "sweep": {"params.radius": [0.5, 2]}}
    batch = Batch(tmp_path, job | {"outputs": [{"format": "npz", "every": 20}]})
    batch.run("--jobs", "1")
    session = create("boids", **settings | {"params": {"speed": 2, "radius": 2}})
    session.step(12)
    session.set_params(target=[5, 0, 0])
    session.step(18)
    for field, values in session.fields().items():
        assert batch.field(field, 30, run=1).tobytes() == values.tobytes()
    assert sorted(path.name for path in batch.file("").iterdir()) == [
        *("checkpoint.npz", "measures.csv", "result.json"),
        *("step-000000.npz", "step-000020.npz", "step-000030.npz", "thumbnail.jpg"),
    ]
    row = batch.results()[1]
    assert row["device"] == session.get()["device"]["name"]
    assert float(row["final.milling"]) == session.get("/stats")["measures"]["milling"]

    page = Page(batch.out / "report.html")
    assert name in page.text
    assert not page.all("script") + page.all("link")
    assert (len(page.all("svg")), len(page.all("circle"))) == (6, 6)
    thumbnails = [base64.b64decode(image["src"].removeprefix("data:image/jpeg;base64,")) for image in page.all("img")]
    assert thumbnails == [batch.file("thumbnail.jpg", run).read_bytes() for run in range(2)]
    assert np.asarray(Image.open(io.BytesIO(thumbnails[0]))).std() > 3


def test_results_and_means(tmp_path):
    sweep = {"params.speed": [-1, 2], "steps": [10, 21]}
    batch = Batch(tmp_path, walk(sweep=sweep, measure_every=5, average_from=10, schedule=[{"step": 20, "dt": 3}]))
    batch.run()
    rows = batch.results()
    assert list(rows[0]) == ["run", "status", "device", "params.speed", "steps", "final.x", "mean.x", "error"]
    assert {(row["status"], row["error"]) for row in rows} == {("done", "")}
    assert column(rows, "params.speed") == [-1, -1, 2, 2]
    assert column(rows, "final.x") == [-10, -23, 20, 46]
    assert column(rows, "mean.x") == [-10, -17, 20, 34]
    assert column(read_csv(batch.file("measures.csv", 1)), "step") == [0, 5, 10, 15, 20, 21]


def test_ranges(tmp_path):
    sweep = {
        "params.speed": {"from": 0.2, "to": -0.1, "by": 0.1},
        "dt": {"from": 0.01, "to": 1, "count": 3, "scale": "log"},
        "seed": {"from": 4, "to": 5},
    }
    batch = Batch(tmp_path, walk(sweep=sweep, steps=0))
    batch.run("--shard", "1/5")
    values = [(speed, dt, seed) for speed in (0.2, 0.1, 0, -0.1) for dt in (0.01, 0.1, 1) for seed in (4, 5)]
    assert list(zip(*(column(batch.results(), key) for key in sweep), strict=True)) == values[1::5]


def test_random_samples_vary_together_and_follow_their_seed(tmp_path):
    def draw(out, samples, seed):
        sweep = {
            "params.poison": {"from": 1, "to": 1e6, "scale": "log", "seed": seed},
            "params.legs": {"from": 1, "to": 2},
            "params.wind": {"from": [0, 10, -1], "to": [1, 20, -1]},
        }
        batch = Batch(tmp_path, walk(steps=0, sweep={k: v | {"samples": samples} for k, v in sweep.items()}), out)
        batch.run("--jobs", "1")
        return [column(batch.results(), key) for key in sweep]

    poison, legs, wind = draw("many", 12, 1)
    assert len(set(poison)) == 12
    assert 1 <= min(poison) < 1000 < max(poison) <= 1e6
    assert set(legs) == {1, 2}
    assert ((np.array(wind) >= [0, 10, -1]) & (np.array(wind) <= [1, 20, -1])).all()
    other_poison, *others = draw("few", 2, 2)
    assert others == [legs[:2], wind[:2]]
    assert not set(other_poison) & set(poison)


def test_every_kind_of_schedule_entry(tmp_path):
    (tmp_path / "start.csv").write_text("a,b,c\n100,0,0\n102,0,0\n")
    (tmp_path / "later.csv").write_text("x,y,z\n7,0,0\n7,0,0\n7,0,0\n")
    faster = WALK.replace("params.speed *", "10.0 * params.speed *").replace('"x": {', '"far": {')
    schedule = [
        {"step": 6, "upload": {"field": "position", "file": "ones.npy"}},
        {"step": 2, "params": {"speed": 5}},
        {"step": 2, "params": {"speed": 2}, "paused": True},
        {"step": 4, "reset": True},
        {"step": 8, "source": "faster.glsl"},
        {"step": 10, "state": "later.csv"},
    ]
    job = walk(state="start.csv", columns="x,y,z", schedule=schedule, outputs=[{"format": "npz", "every": 1}])
    job["attachments"] |= {"faster.glsl": {"text": faster}, "ones.npy": attached(to_npy(np.ones((2, 3))))}
    batch = Batch(tmp_path, job)
    batch.run()
    xs = [batch.field("position", step)[0, 0] for step in range(11)]
    assert xs == [100, 101, 102, 104, 100, 102, 1, 3, 5, 25, 7]
    assert batch.field("position", 10).shape == (3, 3)
    (row,) = batch.results()
    assert (row["final.x"], row["final.far"], row["mean.x"]) == ("", "7", "101")


def test_a_reset_sets_a_failed_run_right(tmp_path):
    schedule = [{"step": 3, "params": {"poison": 0}}, {"step": 4, "params": {"poison": 1}}, {"step": 4, "reset": True}]
    batch = Batch(tmp_path, walk(schedule=schedule))
    batch.run()
    assert column(batch.results(), "final.x") == [6]


def test_a_long_schedule(tmp_path):
    schedule = [{"step": i // 100, "params": {"speed": i // 100}} for i in range(3000)]
    batch = Batch(tmp_path, json.dumps(walk(steps=30, schedule=schedule)))
    batch.run()
    assert column(batch.results(), "final.x") == [sum(range(30))]


def test_starting_from_a_checkpoint(tmp_path):
    schedule = [{"step": 14, "params": {"speed": 3}}]
    whole = Batch(tmp_path, walk(steps=20, schedule=[{"step": 10, "dt": 2}, *schedule]), "whole")
    first = Batch(tmp_path, walk(), "first")
    job = {"checkpoint": "first/run-0000/checkpoint.npz", "steps": 20, "dt": 2, "schedule": schedule}
    second = Batch(tmp_path, job, "second")
    for batch in whole, first, second:
        batch.run()
    assert second.file("step-000020.npz").read_bytes() == whole.file("step-000020.npz").read_bytes()
    assert "seed is fixed by the checkpoint" in Batch(tmp_path, job | {"seed": 1}).run(status=2)
    assert "the checkpoint is at step 10" in Batch(tmp_path, job | {"steps": 9}).run(status=2)


def test_files_lie_beside_the_job(tmp_path):
    (tmp_path / "more").mkdir()
    (tmp_path / "more" / "photo.glsl").write_text(PHOTO)
    for name, level in ("usual.png", 10), ("more/a b.png", 20), ("=1+1.png", 30):
        Image.new("L", (4, 4), level).save(tmp_path / name)
    job = {"model": "more/photo.glsl", "steps": 0, "outputs": [{"format": "png"}]}
    usual = Batch(tmp_path, job, "usual")
    swept = Batch(tmp_path, job | {"sweep": {"files.photo": ["more/a b.png", "=1+1.png"]}}, "swept")
    usual.run()
    swept.run("--jobs", "1")
    frames = usual.file("step-000000.png"), swept.file("step-000000.png"), swept.file("step-000000.png", 1)
    assert [np.asarray(Image.open(frame)).mean() for frame in frames] == [10, 20, 30]
    assert [row["files.photo"] for row in swept.results()] == ["more/a b.png", "'=1+1.png"]
    (tmp_path / "usual.png").unlink()
    assert "usual.png" in Batch(tmp_path, job).run(status=2)


def test_a_failed_run_does_not_stop_the_others(tmp_path):
    batch = Batch(tmp_path, walk(sweep={"params.poison": [1, 0, 2]}))
    assert re.search("run 1 failed: .*position", batch.run("--jobs", "1", status=1))
    rows = batch.results()
    assert [(row["status"], row["final.x"]) for row in rows] == [("done", "10"), ("failed", ""), ("done", "5")]
    assert rows[1]["error"] in Page(batch.out / "report.html").text
    assert not np.isfinite(batch.field("position", 1, run=1)).all()


def test_a_terminal_gets_a_bar_with_the_time_left(tmp_path):
    ours, theirs = pty.openpty()
    with Batch(tmp_path, walk(steps=10**12)).started(stderr=theirs), open(ours, "rb", buffering=0) as terminal:
        os.close(theirs)
        seen = b""
        while b"left" not in seen:
            seen += terminal.read(4096)
    assert re.search(rb"\r.*\[-+\] +0% +0 of 1 run done, \d+ h \d+ min left", seen)


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        (
            '{"model": "boids",\n"steps": 1,\n}',
            "line 3: invalid JSON: string or '}' expected near '}'; there may be a comma",
        ),
        ("{'steps': 1}", "JSON takes double quotes"),
        ("[]", "object"),
        ('{"steps": 1}', "model is required"),
        ('{"model": "boids"}', "steps is required"),
        ({"model": "boyds"}, 'did you mean "boids"'),
        ({"model": "absent.glsl"}, "absent.glsl"),
        ({"output": []}, 'did you mean "outputs"'),
        ({"speed": 2}, 'belongs under "params"'),
        ({"steps": -1}, "steps must be"),
        ({"average_from": 11}, "average_from"),
        ({"checkpoint": "out.json"}, "model can't be given"),
        ({"state": "absent.csv"}, "state: can't read"),
        ({"state": "walk.glsl"}, "walk.glsl: "),
        ({"up": "z"}, "up belongs"),
        ({"device": 99}, "device"),
        ({"outputs": [{"format": "gif"}]}, "outputs[0].format"),
        ({"attachments": {"walk.glsl": {"base64": "a*b="}}}, "attachments.walk.glsl is not valid base64"),
        ({"attachments": {"walk.glsl": {"text": WALK + "float f() { return g; }"}}}, "walk.glsl: line 8"),
        ({"sweep": {"speed": [1]}}, 'write "params.speed"'),
        ({"sweep": {"params.sped": [1]}}, 'did you mean "params.speed"'),
        ({"sweep": {"seed": []}}, "sweep.seed must be"),
        ({"sweep": {"params.speed": [1, 2, 500], "seed": [1, 2]}}, "sweep.params.speed[2]: params.speed must be"),
        ({"sweep": {"dt": {"from": 1, "to": 2}}}, "sweep.dt must have one of"),
        ({"sweep": {"dt": {"from": 0, "to": 2, "count": 3, "scale": "log"}}}, "sweep.dt has a log scale"),
        ({"sweep": {"seed": {"from": 0, "to": 999}, "count": {"from": 1, "to": 101}}}, "limit of 100000"),
        ({"sweep": {k: {"from": 1, "to": 2, "samples": len(k)} for k in ("dt", "seed")}}, "same number of samples"),
        ({"sweep": {"dt": {"from": 1, "to": 2, "step": 1}}}, 'as "by"'),
        ({"sweep": {"params": {"speed": [1, 2]}}}, 'write "params.speed"'),
        ({"sweep": {"seed": {"from": 1, "to": 2, "count": 5}}}, "fewer than 5 different values"),
        ({"sweep": {"params.speed": [1, 2], "params": [{"legs": 1}, {"speed": 3}]}}, "varies params.speed twice"),
        ({"sweep": {"count": [1, 2]}, "state": "walk.glsl"}, "the state file sets the count"),
        ({"sweep": {"dt": [1, 0.5]}, "schedule": [{"step": 0, "dt": 1}]}, "sweep.dt is overridden"),
        ({"sweep": {"params.legs": [1]}, "schedule": [{"step": 0, "params": {"legs": 1}}]}, "by schedule[0]"),
        ({"schedule": [{"dt": 1}]}, "schedule[0].step is required"),
        ({"schedule": [{"step": 11, "dt": 1}]}, "schedule[0].step must be a whole number from 0 to 10"),
        ({"schedule": [{"step": 5}, {"step": 1, "params": {"sped": 1}}]}, "schedule[1]: params has no"),
        ({"schedule": [{"step": 1, "count": 4}]}, "schedule[0]: count is fixed"),
        ({"schedule": [{"step": 1, "reset": True, "dt": 1}]}, 'schedule[0]: "dt" is not accepted'),
        ({"schedule": [{"step": 1, "upload": {"field": "mass", "file": "x"}}]}, 'no field "mass"'),
        ({"schedule": [{"step": 1, "source": "broken.glsl"}]}, "broken.glsl: line 8"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_job_writes_nothing(tmp_path, keys, cause):
    (tmp_path / "broken.glsl").write_text(WALK + "float f() { return g; }")
    batch = Batch(tmp_path, keys if isinstance(keys, str) else walk(**keys))
    assert cause in batch.run(status=2)
    assert not batch.out.exists()


def test_a_video_without_ffmpeg_is_refused(tmp_path):
    batch = Batch(tmp_path, {"model": "boids", "steps": 1, "outputs": [{"format": "mp4"}]})
    assert "ffmpeg" in batch.run(status=2, env={"PATH": str(tmp_path)})


def test_the_manuals_jobs_pass_the_check(tmp_path):
    jobs = [json.loads(block) for block in blocks((REPOSITORY / "docs" / "batch.md").read_text(), "json")]
    for job in (job for job in jobs if "steps" in job):
        batch = Batch(tmp_path, job)
        batch.run("--check")
    assert list(files_of(tmp_path)) == ["out.json"]
