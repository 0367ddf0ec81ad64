"""Finding the commands, running one, and turning its errors into an exit status."""

import gc
import os
import pkgutil
import signal
import sys
import traceback
from collections.abc import Sequence
from typing import Any, NoReturn

from cyclopts import App, CycloptsError, Parameter

from hycut.base.errors import ConvergenceError, HycutError
from hycut.cli import commands
from hycut.cli.ranks import Job
from hycut.cli.terminal import reporting

FAILURE, MISTAKE, INTERRUPTED, BROKEN_PIPE = 1, 2, 130, 141


def main() -> NoReturn:
    """The ``hycut`` program."""
    # Unwinding removes temporary files, so treat a polite kill like Ctrl-C.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # Libraries read these as they load. What Arrow's own allocator frees, NumPy cannot use again,
    # and OpenBLAS's threads, which we never use, would spin while the rest is imported.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports make a great many objects and no garbage, so collect seldom, and not at all on exit.
    gc.set_threshold(200_000)
    status = run(sys.argv[1:])
    if status == INTERRUPTED:
        # Python would first wait for the other threads, which may be deep in a kernel.
        sys.stderr.flush()
        os._exit(status)
    gc.freeze()
    sys.exit(status)


def run(arguments: Sequence[str]) -> int:
    """Run one command and return its exit status."""
    job = Job(arguments)
    try:
        with reporting():
            _dispatch(arguments, job)
        sys.stdout.flush()
    except KeyboardInterrupt:
        return job.fail("interrupted.", INTERRUPTED)
    except BrokenPipeError:
        # The reader has left, as `head` does. Python would complain again while closing.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return job.fail("", BROKEN_PIPE)
    except ConvergenceError as error:
        return job.fail(str(error), FAILURE)
    except MemoryError:
        return job.fail("there is not enough memory for this job.", FAILURE)
    except (HycutError, CycloptsError) as error:
        return job.fail(str(error), MISTAKE, in_step=True)
    except OSError as error:
        where = f"{error.filename}: " if error.filename else ""
        return job.fail(f"{where}{error.strerror or error}", MISTAKE, in_step=True)
    except Exception:
        if not job.is_mpi:
            raise
        return job.fail(f"rank {job.rank} failed.\n{traceback.format_exc().rstrip()}", FAILURE)
    return 0


def _dispatch(arguments: Sequence[str], job: Job) -> None:
    app, wanted = _app(arguments)
    if wanted is not None:
        takes_backend = "backend" in wanted.__annotations__
        job.start(arguments[0], takes_backend)
        arguments = arguments if takes_backend else job.other_arguments
    app(list(arguments), exit_on_error=False, print_error=False)


def _app(arguments: Sequence[str]) -> tuple[App, Any]:
    """The parser, and the command that the arguments name, if they name one."""
    app = App(
        name="hycut",
        help="Cluster, cut and label hypergraphs.",
        default_parameter=Parameter(negative=()),
        result_action="return_value",
        suppress_keyboard_interrupt=False,
    )
    names = [module.name for module in pkgutil.iter_modules(commands.__path__)]
    wanted = [name for name in names if [name.replace("_", "-")] == list(arguments[:1])]
    for name in wanted or names:
        module = __import__(f"{commands.__name__}.{name}", fromlist=[name])
        app.command(getattr(module, name))
    return app, getattr(module, name) if wanted else None
