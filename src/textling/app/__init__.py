"""The command line, the server and batch jobs."""
