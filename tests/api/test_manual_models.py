"""Each GLSL example in the pages on the model format is a whole model, which runs and gives something to see."""

import numpy as np
import pytest

from daemon_process import REPOSITORY
from imaging import frame
from test_docs import blocks

EXAMPLES = {
    f"{page}-{number}": source
    for page in ("images", "passes", "views", "library")
    for number, source in enumerate(blocks((REPOSITORY / "docs" / f"{page}.md").read_text(), "glsl"), 1)
}


@pytest.mark.parametrize("example", EXAMPLES)
def test_example(create, example):
    session = create(source=EXAMPLES[example])
    assert session.step(5)["error"] is None
    shown = frame(session) if session.get("/model")["header"]["view"]["draw"] == "image" else session.field("position")
    assert np.ptp(shown.reshape(-1, 3), axis=0).max() > 0.05
