"""Work shared between copies of the process."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

import modeling_discre
from modeling_discre.runs import engines, parse_corpus
from modeling_discre.runs.forking import in_copies

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="no other system copies the process")


def test_copies_do_the_work_and_give_one_process_s_output(write_posts, monkeypatch):
    write_posts(90)
    parser, work = modeling_discre.load_parser(), engines.work

    def noted(*arguments):
        Path(f"{os.getpid()}.worked").touch()
        return work(*arguments)

    monkeypatch.setattr(engines, "work", noted)
    for count in (1, 2):
        monkeypatch.setattr(engines, "copy_count", lambda count=count: count)
        parse_corpus("posts.csv", f"{count}.jsonl", model=parser, batch_size=10)
        assert (len(list(Path().glob("*.worked"))) > 1) == (count > 1)
    assert Path("1.jsonl").read_bytes() == Path("2.jsonl").read_bytes()


def test_a_bad_row_comes_after_the_work_before_it():
    def rows():
        yield from range(5)
        raise ValueError("row 5")

    done = []
    with pytest.raises(ValueError, match="row 5"):
        done.extend(in_copies(lambda number: -number, rows(), 2))
    assert done == [0, -1, -2, -3, -4]


def test_a_killed_copy_is_an_error_and_no_hang():
    parent = os.getpid()
    with pytest.raises(ChildProcessError, match="memory"):
        list(in_copies(lambda _: os.getpid() == parent or os.kill(os.getpid(), signal.SIGKILL), range(3), 2))


def test_copies_end_with_a_killed_parent():
    code = "from modeling_discre.runs.forking import in_copies; import time\n"
    code += "for _ in in_copies(time.sleep, [0, *[60] * 9], 3): print(flush=True)"
    with subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        copies = psutil.Process(process.pid).children()
        process.kill()
        assert len(copies) == 2 and process.communicate(timeout=20)[0] == b""  # the pipe closes once all have ended
