"""Where the project's code uses a library. The code is read, and never run."""
