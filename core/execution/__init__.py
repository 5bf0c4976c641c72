"""Where fits run (threads or a Dask cluster), and how a caller watches and stops them."""

from .executors import CORES, Threads, executor, in_order, local_threads, run_all, side_by_side
from .native import IMPORT_LOCK, WhileInUse, single_blas_thread, single_openmp_thread
from .watching import WATCHER, Cancelled, Watcher, checkpoint, claim_memory, let_others_first

__all__ = [
    "CORES",
    "IMPORT_LOCK",
    "WATCHER",
    "Cancelled",
    "Threads",
    "Watcher",
    "WhileInUse",
    "checkpoint",
    "claim_memory",
    "executor",
    "in_order",
    "let_others_first",
    "local_threads",
    "run_all",
    "side_by_side",
    "single_blas_thread",
    "single_openmp_thread",
]
