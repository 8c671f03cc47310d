"""Files in and out."""

from benchmarks import files_export

PARTS = {"export": files_export.measure}
