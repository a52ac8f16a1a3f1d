import json
import os
import shutil
import signal
import socket
import subprocess
import sys
from dataclasses import replace
from datetime import datetime
from pathlib import Path

import psutil
import pytest

from textling import TextlingError
from textling.app.batch import workers
from textling.app.batch.annotate import Message, Task, annotate
from textling.app.batch.checkpoint import Checkpoint, open_checkpoint
from textling.app.batch.job import Job
from textling.app.batch.options import Options
from textling.app.batch.sources import CHUNK_ROWS
from textling.runtime.folder import BUNDLED

EMOJI = Options(("emoji",), max_emoji=1)
WORDS = {"pizza": "🍕", "cactus": "🌵", "giraffe": "🦒"}
posix_only = pytest.mark.skipif(os.name != "posix", reason="It needs POSIX signals and limits.")


@pytest.fixture
def make_job(tmp_path):
    def make_job(chunks, options=EMOJI, texts=tuple(WORDS)):
        rows = (f"{number},{texts[number % len(texts)]}\n" for number in range(chunks * CHUNK_ROWS))
        (tmp_path / "in.csv").write_text("id,text\n" + "".join(rows))
        return Job([tmp_path / "in.csv"], tmp_path / "out.jsonl", options, print, workers=1)

    return make_job


@pytest.fixture
def interrupt(monkeypatch):
    """Runs a job until Ctrl-C in its second chunk. Returns a list that gets the tasks of later runs."""

    def interrupt(job):
        tasks = []

        def interrupted(task):
            tasks.append(task)
            if len(tasks) == 2:
                raise KeyboardInterrupt
            return annotate(task)

        monkeypatch.setattr(workers, "annotate", interrupted)
        with pytest.raises(KeyboardInterrupt):
            job.run()
        later = []
        monkeypatch.setattr(workers, "annotate", lambda task: later.append(task) or annotate(task))
        return later

    return interrupt


def read(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def assert_whole(job, chunks):
    rows = read(job.output)
    assert [int(row["id"]) for row in rows] == list(range(chunks * CHUNK_ROWS))
    assert all(row["emoji"] == [WORDS[row["text"]]] for row in rows)
    assert {path.name for path in job.output.parent.iterdir()} == {"in.csv", "out.jsonl"}


def command(job):
    options = ["--features", "emoji", "--max-emoji", "1", "--output", job.output]
    return [sys.executable, "-m", "textling", "batch", *job.files, *options]


def test_an_interrupted_job_says_what_it_left_and_does_only_the_rest(make_job, interrupt, capsys):
    job = make_job(3)
    later = interrupt(job)
    folder = Path(f"{job.output}.partial")
    assert f"or delete {folder}" in capsys.readouterr().out
    assert not job.output.exists()
    assert [path.name for path in folder.iterdir()] == ["progress.db"]
    job.run()
    assert len(later) == 2
    assert_whole(job, 3)


def test_a_resumed_job_keeps_its_moment(make_job, interrupt, monkeypatch):
    job = make_job(2, Options(("links",), locale="en-US"), ["tomorrow"])
    interrupt(job)

    class Later(datetime):
        @classmethod
        def now(cls, tz=None):
            return super().now(tz).replace(year=2080)

    monkeypatch.setattr("textling.app.batch.job.datetime", Later)
    job.run()
    assert len({row["links"][0]["value"] for row in read(job.output)}) == 1


@pytest.mark.parametrize("change", ["the input files", "--max-emoji", "the models"])
def test_a_changed_job_is_noticed(make_job, interrupt, tmp_path_factory, change):
    model = shutil.copytree(BUNDLED / "emoji", tmp_path_factory.mktemp("model") / "emoji")
    job = make_job(2, replace(EMOJI, models={"emoji": model}), ["pizza"])
    later = interrupt(job)
    if change == "the input files":
        status = job.files[0].stat()
        make_job(2, texts=["pasta"])
        os.utime(job.files[0], ns=(status.st_atime_ns, status.st_mtime_ns))
    elif change == "--max-emoji":
        job = replace(job, options=replace(job.options, max_emoji=2))
    else:
        (model / "guards.json").write_text("[]")
    with pytest.raises(TextlingError, match=f"differs in: {change}.*--restart"):
        job.run()
    replace(job, restart=True).run()
    assert len(later) == 2


def test_an_input_that_grows_meanwhile_gives_no_output(make_job, monkeypatch):
    job = make_job(1)

    def append(task):
        with job.files[0].open("a") as file:
            file.write("9,late\n")
        return annotate(task)

    monkeypatch.setattr(workers, "annotate", append)
    with pytest.raises(TextlingError, match="changed while it was being read"):
        job.run()
    assert list(job.output.parent.iterdir()) == job.files


def test_two_jobs_cannot_write_one_output(make_job):
    job = make_job(1)
    with open_checkpoint(job.output) as first:
        first.draft.write_text("the first job's rows")
        with pytest.raises(TextlingError, match="Another job is writing"):
            job.run()
        assert first.draft.exists()


@pytest.mark.parametrize(("name", "message"), [("progress.db", "Delete that folder"), ("notes.txt", "other files")])
def test_a_damaged_or_foreign_work_folder_is_left_alone(make_job, name, message):
    job = make_job(1)
    path = Path(f"{job.output}.partial", name)
    path.parent.mkdir()
    path.write_text("something else" * 100)
    with pytest.raises(TextlingError, match=message):
        job.run()
    assert path.read_text() == "something else" * 100


# The command, held after its first chunk so that it cannot finish before the signal comes.
HELD = """
import time
from textling.app.batch.checkpoint import Checkpoint
from textling.app.cli import main

def save_then_wait(*arguments, save=Checkpoint.save):
    save(*arguments)
    print("saved", flush=True)
    for _ in range(1200):
        time.sleep(0.05)

Checkpoint.save = save_then_wait
main()
"""


@posix_only
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_a_stopped_process_leaves_no_output_or_workers_and_resumes(make_job, name):
    job = make_job(6)
    arguments = [*command(job), "--workers", "2"]
    held, pipes = [sys.executable, "-c", HELD, *arguments[3:]], {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(held, **pipes, text=True, start_new_session=True) as process:
        assert process.stdout.readline() == "saved\n"
        assert len(psutil.Process(process.pid).children()) >= 2
        # A terminal sends Ctrl-C to the workers too.
        (os.killpg if name == "SIGINT" else os.kill)(process.pid, signal.Signals[name])
        # The pipe ends only once every worker has.
        said = process.communicate(timeout=60)[1]
    assert "Traceback" not in said
    assert process.returncode == (130 if name == "SIGINT" else -signal.Signals[name])
    if name != "SIGKILL":
        assert "Run the same command to resume" in said.splitlines()[-1]
    assert not job.output.exists()
    assert "Resuming after" in subprocess.run(arguments, capture_output=True, text=True, check=True).stderr
    assert_whole(job, 6)


@posix_only
def test_a_full_disk_ends_in_a_message_and_the_job_resumes(make_job):
    import resource

    job = make_job(6)
    limit = lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))  # noqa: E731
    ended = subprocess.run([*command(job), "--workers", "1"], capture_output=True, text=True, preexec_fn=limit)
    assert ended.returncode == 1
    assert "Traceback" not in ended.stderr
    assert not job.output.exists()
    subprocess.run([*command(job), "--workers", "1"], capture_output=True, check=True)
    assert_whole(job, 6)


def test_a_dask_cluster_finishes_although_a_worker_is_killed(make_job, monkeypatch):
    from distributed import LocalCluster

    job, save, killed = make_job(12), Checkpoint.save, []
    addresses = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "scheduler_kwargs": {"dashboard": False}}
    with LocalCluster(n_workers=2, threads_per_worker=1, **addresses) as cluster:

        def save_then_kill(self, place, annotations):
            save(self, place, annotations)
            for nanny in cluster.workers.values() if place >= 2 and not killed else ():
                worker = cluster.scheduler.workers[nanny.worker_address]
                # Besides the chunk just saved, it holds one that is still needed.
                if len(worker.processing) + len(worker.has_what) > 1:
                    killed.append(worker.address)
                    psutil.Process(nanny.pid).kill()
                    break

        monkeypatch.setattr(Checkpoint, "save", save_then_kill)
        replace(job, scheduler=cluster.scheduler_address).run()
        assert killed
        assert killed[0] not in cluster.scheduler.workers
    assert_whole(job, 12)


def test_a_scheduler_that_does_not_answer_is_named(make_job, monkeypatch):
    monkeypatch.setattr(workers, "_CONNECT_SECONDS", 0.3)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        job = replace(make_job(1), scheduler=f"tcp://127.0.0.1:{closed.getsockname()[1]}")
        with pytest.raises(TextlingError, match="Cannot reach a Dask scheduler"):
            job.run()
    assert list(job.output.parent.iterdir()) == job.files


def test_a_worker_with_another_model_refuses_and_its_task_prints_no_text():
    task = Task([Message("a secret")], EMOJI, {"emoji": "another"})
    assert "secret" not in repr(task)
    with pytest.raises(TextlingError, match="A worker has another emoji model"):
        annotate(task)


def test_a_file_that_appears_during_the_job_is_kept_and_so_is_the_work(make_job, monkeypatch):
    job = make_job(1)
    monkeypatch.setattr(workers, "annotate", lambda task: job.output.write_text("mine") and annotate(task))
    with pytest.raises(TextlingError, match="appeared during the job"):
        job.run()
    assert job.output.read_text() == "mine"
    monkeypatch.setattr(workers, "annotate", None)
    replace(job, overwrite=True).run()
    assert_whole(job, 1)
