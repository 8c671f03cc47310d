"""The `holdback` commands that work on projects. Those that manage the services are in `stack`."""
