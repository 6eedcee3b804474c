"""The tutorial works when it is followed to the letter."""

import json
import re

import numpy as np

from daemon_process import REPOSITORY
from support import shoal
from test_docs import run_example

PAGE = (REPOSITORY / "docs" / "tutorial.md").read_text()
BLOCKS = re.findall(r"^```(\w+)\n(.*?)^```", PAGE, re.MULTILINE | re.DOTALL)


def test_every_example_in_order(daemon, api, tmp_path):
    answers = []
    for (language, text), (following, _) in zip(BLOCKS, [*BLOCKS[1:], (None, None)], strict=True):
        if language == "glsl":
            (tmp_path / "cells.glsl").write_text(text)
        elif language == "sh":
            # A command is meant to fail if the page goes on to show its error.
            commands = ("set +e\n" + text + "[ $? = 22 ]") if following == "json" else text
            run_example(daemon, tmp_path, f"exec >answer\n{commands}")
            answers.append((tmp_path / "answer").read_text())
        else:
            shown, error = json.loads(text)["error"], json.loads(answers[-1])["error"]
            assert (error["code"], error["diagnostics"][0]["line"]) == (shown["code"], shown["diagnostics"][0]["line"])
            assert api.get("/v1/sessions/dish")["status"] == "running"
    api.request("DELETE", "/v1/models/cells")

    assert [json.loads(answer)["renewed"] for answer in answers[1:3]] == [["fields.kind"], []]
    check = shoal(*re.search(r"`shoal (check [^`]+)`", PAGE)[1].split(), cwd=tmp_path)
    assert "knid" in check.stderr
    sorted_share = json.loads((tmp_path / "stats.json").read_text())["history"]["measures"]["sorted"]
    assert sorted_share[0] < 0.55 < 0.7 < sorted_share[-1]
    assert np.load(tmp_path / "position.npy").shape == (1200, 3)
