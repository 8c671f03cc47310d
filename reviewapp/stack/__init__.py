"""Installs, starts and stops the services that Holdback needs on one machine."""
