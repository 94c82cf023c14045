"""How the package treats the process: imports, memory, threads, signals and forks."""

import os
import subprocess
import sys
import textwrap

import pytest

SLOW = """
import numpy as np, outsample
draw = np.random.default_rng(0)
x = draw.normal(size=(20_000, 20))
y = x[:, 0] + draw.normal(size=len(x)) > 0
"""

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc, or forks")


def run(*parts):
    script = "\n".join(map(textwrap.dedent, parts))
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=300)
    assert done.returncode == 0 and not done.stderr, done.stderr
    return done.stdout.strip()


def test_numpy_is_the_only_import():
    script = """
    import sys, numpy as np
    before = set(sys.modules)
    import outsample
    result = outsample.fit("ols", np.eye(5)[:, :2], np.arange(5))
    result.predict(np.ones((1, 2))), result.coefficients, repr(result)
    print(sorted({name.split(".")[0] for name in sys.modules.keys() - before} - sys.stdlib_module_names - {"numpy"}))
    """
    assert run(script) == "['outsample']"


@on_linux
@pytest.mark.parametrize("order", "CF")
def test_a_float64_array_is_not_copied(order):
    script = f"""
    import resource, numpy as np, outsample
    x = np.empty((300_000, 60), order="{order}")
    np.random.default_rng(0).random(out=x)
    y = x[:, 0] + x[:, 1] ** 2
    peak = lambda: 1024 * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    before = peak()
    outsample.fit("ridge", x, y, lambda_=1, threads=2).predict(x, threads=2)
    print((peak() - before) / x.nbytes)
    """
    assert float(run(script)) < 0.6


@on_linux
@pytest.mark.parametrize(
    "job",
    [
        'fit("forest", x, y, trees=100_000)',
        'fit("boosting", x, y, rounds=100_000)',
        'fit("network", x, y, starts=1000)',
        'compare(x, y, models=["svm", "network"])',
    ],
)
def test_an_interrupt_ends_the_work_and_leaves_the_package_usable(job):
    """The signal comes from another Python thread, which could not run if the fit held the GIL."""
    script = f"""
    import os, signal, threading, time
    threads = lambda: len(os.listdir("/proc/self/task"))
    before = threads()
    threading.Timer(1, os.kill, [os.getpid(), signal.SIGINT]).start()
    try:
        outsample.{job}
    except KeyboardInterrupt:
        while threads() > before:
            time.sleep(0.01)
        print(outsample.fit("baseline", x, y).to_dict()["rows"]["used"])
    """
    assert run(SLOW, script) == "20000"


@on_linux
def test_a_forked_child_fits():
    script = """
    import multiprocessing, warnings
    warnings.simplefilter("ignore", DeprecationWarning)
    def slope(threads):
        return outsample.fit("ridge", x[:2000], x[:2000, 0] ** 3, threads=threads).coefficients["estimate"][1]
    expected = slope(None)
    with multiprocessing.get_context("fork").Pool(2) as pool:
        print(pool.map(slope, [None, 1, 3]) == [expected] * 3)
    """
    assert run(SLOW, script) == "True"


@on_linux
def test_threads_are_set_for_each_call_and_calls_may_overlap():
    script = """
    import os, time
    from concurrent.futures import ThreadPoolExecutor
    threads = lambda: len(os.listdir("/proc/self/task"))
    fit = lambda count: outsample.fit("forest", x[:300], y[:300], trees=8, threads=count).to_dict()["statistics"]
    before = threads()
    expected = fit(5)
    print(threads() - before)
    print(list(ThreadPoolExecutor(3).map(fit, [1, 2, 2, 3])) == [expected] * 4)
    """
    assert run(SLOW, script).split() == ["5", "True"]


@on_linux
def test_a_terminal_shows_progress():
    import pty

    reader, writer = pty.openpty()
    script = SLOW + 'outsample.fit("forest", x, y, trees=100_000)'
    with subprocess.Popen([sys.executable, "-c", script], stderr=writer, env=os.environ | {"TERM": "xterm"}) as child:
        os.close(writer)
        shown = os.read(reader, 1000)
        child.kill()
    os.close(reader)
    assert b"%" in shown and b"left" in shown
