"""The compose files, as Docker Compose itself reads them."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest
from typer.main import get_command

from regionseek.cli.main import app
from regionseek.settings import Settings

ROOT = Path(__file__).parents[2]
SECRETS = {"POSTGRES_PASSWORD": "p@ss/word", "S3_SECRET": "hush"}


@pytest.fixture
def compose(tmp_path):
    if not (program := shutil.which("docker-compose")):
        pytest.skip("needs docker-compose on the PATH")

    def config(file="docker-compose.yml", **variables):
        # In another folder, so that a developer's .env is not read.
        command = [program, "-f", ROOT / file, "--project-directory", tmp_path, "config", "--format", "json"]
        done = subprocess.run(command, env={"HOME": tmp_path, **variables}, capture_output=True, text=True)
        return done.stderr if done.returncode else json.loads(done.stdout)

    return config


@pytest.mark.parametrize("missing", SECRETS)
def test_no_password_has_a_default(compose, missing):
    assert f"required variable {missing}" in compose(**SECRETS | {missing: ""})


def test_every_service_has_a_volume_and_a_health_check_and_only_the_api_a_port(compose):
    services = compose(**SECRETS, COMPOSE_PROFILES="milvus")["services"]
    assert set(services) == {"regionseek", "worker", "postgres", "s3", "milvus"}
    assert all(service["volumes"] for service in services.values())
    assert [name for name, service in services.items() if "healthcheck" not in service] == ["regionseek"]
    assert "HEALTHCHECK" in (ROOT / "Dockerfile").read_text()
    ports = [
        (name, port["host_ip"]) for name, service in services.items() for port in service.get("ports", [])
    ]
    assert ports == [("regionseek", "127.0.0.1")]
    assert "-master.telemetry=false" in services["s3"]["command"]


def test_the_api_and_the_workers_get_commands_and_settings_that_they_take(compose, monkeypatch):
    services = compose(**SECRETS)["services"]
    api, worker, given = services["regionseek"], services["worker"], services["worker"]["environment"]
    assert ("milvus" in services, worker["scale"], api["environment"]) == (False, 2, given)
    assert given["PGPASSWORD"] == services["postgres"]["environment"]["POSTGRES_PASSWORD"] == "p@ss/word"
    assert given["AWS_SECRET_ACCESS_KEY"] == services["s3"]["environment"]["AWS_SECRET_ACCESS_KEY"] == "hush"
    assert given["REGIONSEEK_MILVUS_URL"] == ""
    for name, *options in (api["command"], worker["command"], worker["healthcheck"]["test"][2:]):
        get_command(app).commands[name].make_context(name, options)
    for name, value in given.items():
        monkeypatch.setenv(name, value)
    assert Settings().database_url and Settings().store_url


def test_milvus_brings_its_client_and_does_not_start_without_a_password(compose):
    worker = compose(**SECRETS, COMPOSE_PROFILES="milvus", MILVUS_PASSWORD="word")["services"]["worker"]
    assert worker["build"]["args"] == {"EXTRAS": "milvus"}
    assert worker["environment"]["REGIONSEEK_MILVUS_URL"] == "http://root:word@milvus:19530"
    services = compose(**SECRETS, COMPOSE_PROFILES="milvus")["services"]
    command = [word.replace("$$", "$") for word in services["milvus"]["command"]]
    started = subprocess.run(command, env=services["milvus"]["environment"], capture_output=True, text=True)
    assert started.returncode and "set MILVUS_PASSWORD" in started.stderr


def test_the_one_container_needs_no_secret_and_has_the_data_volume_that_a_migration_reads(compose):
    single, several = compose("docker-compose.single.yml"), compose(**SECRETS)
    assert single["volumes"].items() <= several["volumes"].items()
    assert single["services"]["regionseek"]["volumes"] == several["services"]["regionseek"]["volumes"]
