"""The command line, the server, batch jobs and export for devices."""
