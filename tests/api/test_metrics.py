"""GET /metrics, as Prometheus's own parser reads it."""

import re

from prometheus_client.parser import text_string_to_metric_families

from contract import CheckedClient
from daemon_process import REPOSITORY, wait_for
from stream_client import Stream
from support import refused


def families(client):
    return list(text_string_to_metric_families(client.request("GET", "/metrics").body.decode()))


def measure(client, metric, **labels):
    """The sum of the samples that have these labels."""
    samples = [sample for family in families(client) for sample in family.samples if sample.name == metric]
    return sum(sample.value for sample in samples if labels.items() <= sample.labels.items())


def test_a_session_shows_while_it_exists(api, create):
    paused = measure(api, "shoal_sessions", status="paused")
    session = create("tally.glsl", count=12)
    shown = session.step(7)
    labels = {"session": session.name, "model": shown["model"], "device": str(shown["device"]["index"])}
    assert measure(api, "shoal_sessions", status="paused") == paused + 1
    assert measure(api, "shoal_session_step", **labels) == 7
    assert measure(api, "shoal_session_particles", **labels) == 12
    assert measure(api, "shoal_session_gpu_bytes", **labels) == shown["gpu_bytes"]
    session.delete()
    assert measure(api, "shoal_session_step", **labels) == 0


def test_the_counts_of_a_stream_outlast_it(api, create):
    wait_for(lambda: measure(api, "shoal_viewers") == 0)
    frames, size = measure(api, "shoal_stream_frames_total"), measure(api, "shoal_stream_bytes_total")
    with Stream(create("tally.glsl", count=12), format="f32") as stream:
        stream.frame()
        assert measure(api, "shoal_viewers") == 1
        assert measure(api, "shoal_stream_frames_total") == frames + 1
    wait_for(lambda: measure(api, "shoal_viewers") == 0)
    assert measure(api, "shoal_stream_bytes_total") == size + 12 * 12


def test_answers_are_counted_and_the_view_token_may_scrape(api, daemon):
    scraper = CheckedClient(daemon.port, daemon.token("view-token"))
    before = measure(scraper, "shoal_http_responses_total", code="401")
    with refused("unauthorized"):
        families(CheckedClient(daemon.port, None))
    assert measure(scraper, "shoal_http_responses_total", code="401") == before + 1
    assert measure(scraper, "shoal_device_info", name=api.default_device()["name"]) >= 1
    assert 3 < measure(scraper, "process_open_fds") < measure(scraper, "process_max_fds")
    assert measure(scraper, "process_resident_memory_bytes") > 2**20


def test_the_manual_lists_every_metric(api):
    listed = set(re.findall(r"`((?:shoal|process)_\w+)`", (REPOSITORY / "docs" / "deploy.md").read_text()))
    assert listed == {family.name + "_total" * (family.type == "counter") for family in families(api)}
