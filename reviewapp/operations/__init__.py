"""The administrator's pages, probes, metrics and logs."""
