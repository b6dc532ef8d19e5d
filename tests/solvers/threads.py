import threading


def solver_threads():
    """The threads that are alive, less those that attend to a compiling process."""
    return {thread for thread in threading.enumerate() if thread.name != "child-process"}
