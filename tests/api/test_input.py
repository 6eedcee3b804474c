"""What a model reads of the session's pointer, keys and camera."""

import numpy as np

from imaging import image_model


def probe(create, *expressions, images=None):
    """A session, and a function that steps it and returns the vec4 expressions as that step saw them."""
    code = f"vec4 look(vec2 pixel) {{ return vec4[]({', '.join(expressions)})[int(pixel.x)]; }}"
    images = {"seen": {"size": [len(expressions), 1]}} | (images or {})
    session = create(source=image_model(code, images=images, passes=[{"pixels": "look", "into": "seen"}]))

    def step(steps=1):
        session.step(steps)
        return session.field("seen")[0].tolist()

    return session, step


def test_the_pointer(create):
    session, step = probe(
        create,
        "vec4(sim.pointer.position, sim.pointer.before)",
        "vec4(sim.pointer.start, sim.pointer.down, sim.pointer.pressed)",
    )
    assert session.get("/model")["inputs"] == ["pointer"]
    assert step() == [[0, 0, 0, 0], [0, 0, 0, 0]]
    session.patch(pointer={"x": 0.25, "y": 0.5})
    assert step() == [[0.25, 0.5, 0, 0], [0, 0, 0, 0]]
    session.patch(pointer={"x": 0.75, "down": True})
    session.patch(pointer={"y": 2})
    assert step() == [[0.75, 2, 0.75, 0.5], [0.75, 0.5, 1, 1]]
    assert step() == [[0.75, 2, 0.75, 2], [0.75, 0.5, 1, 0]]
    session.patch(pointer={"x": -1, "down": False})
    assert step() == [[-1, 2, 0.75, 2], [0.75, 0.5, 0, 0]]

    for steps, held in (1, 1), (2, 0):
        session.patch(pointer={"down": True})
        session.patch(pointer={"down": False})
        assert step(steps)[1] == [-1, 2, held, held]
        assert step()[1] == [-1, 2, 0, 0]


def test_the_keys(create):
    rows = ", ".join(f"texelFetch(images.keys, ivec2(KEY, {row}), 0).x" for row in range(3))
    columns = [f"vec4({rows.replace('KEY', key)}, 0)" for key in ("0", "65", "255")]
    session, step = probe(create, *columns, images={"keys": {"keyboard": True}})
    assert session.get("/model")["inputs"] == ["keys"]

    def after(*changes, steps=1):
        """Held, pressed and toggled, for each of the three keys."""
        for keys in changes:
            session.patch(keys=keys)
        return " ".join("".join(str(int(bit)) for bit in key[:3]) for key in step(steps))

    assert after() == "000 000 000"
    assert after([65, 255]) == "000 111 111"
    assert after() == "000 101 101"
    assert after([0, 65]) == "111 101 001"
    assert after([], [65], steps=2) == "001 100 001"
    assert after([]) == "001 000 001"
    assert session.field("keys").shape == (3, 256)


def test_the_camera_and_the_size(create):
    session, step = probe(create, "vec4(sim.camera.eye, sim.size.x)", "vec4(sim.camera.target, sim.size.y)")
    assert session.get("/model")["inputs"] == ["camera"]
    assert step() == [[0, 0, 10, 37], [0, 0, 0, 23]]
    session.patch(camera={"eye": [1, 2, 3], "target": [4, 5, 6], "fov": 50})
    np.testing.assert_array_equal(step(), [[1, 2, 3, 37], [4, 5, 6, 23]])
