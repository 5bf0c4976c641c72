"""Where fits run (threads or a Dask cluster), and how a caller watches and stops them."""

from .executors import CORES, Threads, executor, run_all
from .native import IMPORT_LOCK, single_blas_thread, single_openmp_thread
from .watching import WATCHER, Cancelled, Watcher, checkpoint, claim_memory

__all__ = [
    "CORES",
    "IMPORT_LOCK",
    "WATCHER",
    "Cancelled",
    "Threads",
    "Watcher",
    "checkpoint",
    "claim_memory",
    "executor",
    "run_all",
    "single_blas_thread",
    "single_openmp_thread",
]
