"""Where runs happen: jobs, the workers and the results file. None of it changes a number."""
