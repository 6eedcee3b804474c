"""Recorded videos, read back by ffprobe and ffmpeg."""

import json
import subprocess
from pathlib import Path

import numpy as np

from daemon_process import TIMEOUT, Daemon
from rest_client import Session
from saving import kill, serving
from support import image_source, run
from test_recording import record

# Red counts the steps. The upper half is green, and the right half blue.
COUNTER = image_source(
    "vec4 pixel(vec2 at) { return vec4(float(sim.step) * 8.0 / 255.0, 0.8 * step(0.5, at.yx / sim.size.yx), 1.0); }",
    size=[67, 35],
)


def test_each_frame_appears_once_across_a_stop_and_a_kill(tmp_path):
    for end in Daemon.stop, kill:
        with serving(tmp_path) as (daemon, client):
            if end is Daemon.stop:
                client.put_model("counter", COUNTER)
                record(client.create("film", "counter"), {"format": "mp4"}, {"format": "webm", "every": 2, "fps": 24})
            Session(client, "film").step(9)
            end(daemon)
    with serving(tmp_path) as (_, client):
        Session(client, "film").step(11)
        folder = Path(Session(client, "film").request("DELETE", "/recording").json()["folder"])
    assert sorted(path.name for path in folder.iterdir()) == ["measures.csv", "video.mp4", "video.webm"]

    for name, codec, fps in ("video.mp4", "h264", 30), ("video.webm", "vp9", 24):
        probe = json.loads(run("ffprobe", "-show_streams", "-show_frames", "-of", "json", folder / name).stdout)
        assert [(one["codec_name"], one["width"], one["height"]) for one in probe["streams"]] == [(codec, 68, 36)]
        if codec == "h264":
            assert float(probe["streams"][0]["duration"]) == 15 / fps
        times = [float(frame["pts_time"]) for frame in probe["frames"]]
        np.testing.assert_allclose(times, np.arange(15) / fps, atol=0.002)
        command = ["ffmpeg", "-i", folder / name, "-f", "rawvideo", "-pix_fmt", "rgb24", "-"]
        frames = np.frombuffer(subprocess.run(command, capture_output=True, timeout=TIMEOUT, check=True).stdout, "u1")
        corners = frames.reshape(15, 36, 68, 3)[:, [6, 29]][:, :, [10, 57]]
        expected = [[[[16 * i, green, blue] for blue in (0, 204)] for green in (204, 0)] for i in range(15)]
        np.testing.assert_allclose(corners, expected, atol=7)
