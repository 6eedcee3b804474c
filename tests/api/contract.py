"""A client that holds everything it receives against the schemas in proto/."""

import json
import re
from functools import cache

from jsonschema import Draft202012Validator

from daemon_process import REPOSITORY
from rest_client import Client

SPEC = json.loads((REPOSITORY / "proto" / "openapi.json").read_text())
MODEL_HEADER = Draft202012Validator(json.loads((REPOSITORY / "proto" / "model.schema.json").read_text()))


def validate(value, schema):
    # With the components beside it, a schema's references resolve in every version of jsonschema.
    Draft202012Validator(schema | {"components": SPEC["components"]}).validate(value)


def component(reference):
    kind, name = reference.split("/")[-2:]
    return SPEC["components"][kind][name]


def operations(session):
    """Every method and path of the API, for a session of this name."""
    return [
        (
            method.upper(),
            template.format(session=session, model="boids", field="position", file="sample", recording="0", job="0"),
        )
        for template, item in SPEC["paths"].items()
        for method in sorted(item.keys() - {"parameters"})
    ]


@cache
def route_pattern(template):
    return re.compile(re.sub(r"\\{\w+\\}", "[^/]+", re.escape(template)))


def listed_responses(method, path):
    for template, item in SPEC["paths"].items():
        if route_pattern(template).fullmatch(path.partition("?")[0]):
            if method.lower() in item:
                return item[method.lower()]["responses"]
            return {"405": SPEC["components"]["responses"]["BadMethod"]}
    return {"404": SPEC["components"]["responses"]["NotFound"]}


def refuse_constant(name):
    raise AssertionError(f"{name} is not JSON")


class CheckedClient(Client):
    def inspect_reply(self, method, path, reply):
        responses = listed_responses(method, path)
        assert str(reply.status) in responses, f"{method} {path} gave the unlisted {reply.status}: {reply.body[:500]}"
        response = responses[str(reply.status)]
        if "$ref" in response:
            response = component(response["$ref"])
        for name, header in response.get("headers", {}).items():
            validate(json.loads(reply.headers[name]), header["schema"])
        if "content" not in response:
            assert reply.body == b""
            return
        media_type = reply.headers.get_content_type()
        assert media_type in response["content"], f"{method} {path} gave {media_type}"
        if media_type == "application/json":
            value = json.loads(reply.body, parse_constant=refuse_constant)
            validate(value, response["content"][media_type]["schema"])
            if "header" in value and "builtin" in value:
                MODEL_HEADER.validate(value["header"])

    def inspect_message(self, kind, message):
        validate(message, {"$ref": f"#/components/schemas/{kind}"})
