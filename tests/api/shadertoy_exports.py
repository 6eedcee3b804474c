"""Builds shaders as Shadertoy's API gives them."""

import json

BUFFER_IDS = {"A": 257, "B": 258, "C": 259, "D": 260}


def main_image(body):
    """Code that takes one line, in which `colour` and `pixel` are the parameters."""
    return f"void mainImage(out vec4 colour, in vec2 pixel) {{ {body} }}\n"


def source(kind, id=0, src="", **sampler):
    defaults = {"filter": "linear", "wrap": "clamp", "vflip": "true", "srgb": "false", "internal": "byte"}
    return {"id": id, "ctype": kind, "src": src, "sampler": defaults | sampler}


def buffer(letter, **sampler):
    return source("buffer", BUFFER_IDS[letter], **sampler)


def tab(name, code, *inputs):
    """`name` is Image, Common, Sound, Cubemap or a buffer's letter. The inputs take the channels in order."""
    is_buffer = name in BUFFER_IDS
    return {
        "name": f"Buffer {name}" if is_buffer else name,
        "type": "buffer" if is_buffer else name.lower(),
        "code": code,
        "inputs": [entry | {"channel": channel} for channel, entry in enumerate(inputs) if entry],
        "outputs": [{"id": BUFFER_IDS[name], "channel": 0}] if is_buffer else [],
    }


def shader(*tabs, **info):
    return json.dumps({"Shader": {"ver": "0.1", "info": info, "renderpass": tabs}})
