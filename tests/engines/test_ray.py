import asyncio
import importlib.util
import os
import signal
import sys

import pytest

from tests.helpers import ROOT, papers, records, statuses
from tests.scripted import completion, error


@pytest.fixture(scope="module")
def cluster():
    pytest.importorskip("ray")
    if sys.platform != "linux":
        pytest.skip("several nodes on one machine need Linux")
    from ray.cluster_utils import Cluster

    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    node = {"num_cpus": 1, "object_store_memory": 100_000_000}
    nodes = Cluster(True, head_node_args=node | {"include_dashboard": False})
    nodes.add_node(**node)
    yield nodes
    nodes.shutdown()


@pytest.fixture
def on_ray(cluster, monkeypatch):
    monkeypatch.setenv("RAY_ADDRESS", cluster.address)
    return ["--engine", "ray"]


def busy_workers(cluster):
    import psutil  # Ray brings its own

    nodes = [node.all_processes["raylet"][0].process.pid for node in cluster.list_all_nodes()]
    children = [child for pid in nodes for child in psutil.Process(pid).children()]
    return [child.pid for child in children if "_ask_chunk" in "".join(child.cmdline())]


def test_two_nodes_and_a_killed_worker_give_the_default_engines_records(
    cli, server, cluster, on_ray
):
    killed = []

    async def kill_once_both_nodes_work(body):
        while not killed:
            if len(workers := busy_workers(cluster)) == 2:
                os.kill(workers[0], signal.SIGKILL)
                killed.append(workers[0])
            await asyncio.sleep(0.05)

    server.script = kill_once_both_nodes_work
    assert cli("run", papers(80), *on_ray, *server.flags).code == 0
    cli.ok("run", "papers.jsonl", "-w", "direct", *server.flags)
    assert (len(killed), records()) == (1, records("direct"))
    before = len(server.requests)
    assert [cli("run").code, cli("run", "-w", "direct", *on_ray).code] == [0, 0]
    assert len(server.requests) == before


def test_a_fatal_fault_on_a_worker_ends_the_run(cli, server, on_ray):
    server.script = lambda body: error(401)
    ran = cli("run", papers(8), *on_ray, *server.flags)
    assert (ran.code, "refused the key" in ran.err) == (2, True)


def test_the_embedded_model_on_ray(cli, on_ray, tuned_weights):
    assert cli("run", ROOT / "seeds" / "starter.txt", "--limit", 2, *on_ray).code == 1
    assert statuses()[:3] == ["ok", "ok", "pending"]
    assert next(iter(records().values()))["fields"]["method_name"] == "RowWalker"


def test_without_the_extra_the_error_says_how_to_install_it(cli, monkeypatch):
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    assert 'pip install "ray>=' in cli("run", papers(1), "--engine", "ray").err


def test_ray_serves_an_added_column(cli, server, started, on_ray):
    server.script = lambda body: completion({"rival": "OldNet"})
    cli.ok("add-column", "Rival", "What it beats", *on_ray)
    assert [record["fields"]["rival"] for record in records().values()] == ["OldNet"] * 4


@pytest.mark.parametrize("fault", [RuntimeError("Version mismatch"), ConnectionError("no token")])
def test_a_cluster_that_will_not_have_us(cli, server, monkeypatch, fault):
    def refuse(*_, **__):
        raise fault

    monkeypatch.setattr(pytest.importorskip("ray"), "init", refuse)
    ran = cli("run", papers(1), "--engine", "ray", *server.flags)
    assert (ran.code, str(fault) in ran.err, "RAY_AUTH_TOKEN" in ran.err) == (2, True, True)
