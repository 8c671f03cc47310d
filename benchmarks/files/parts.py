"""Files in and out."""

from benchmarks.files import exporting, importing

PARTS = {"import": importing.measure, "export": exporting.measure}
