"""Files in and out."""

from benchmarks import files_export, files_import

PARTS = {"import": files_import.measure, "export": files_export.measure}
