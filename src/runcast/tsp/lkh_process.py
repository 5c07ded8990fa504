"""Runs LKH once, as `lkh_process.py ELKAI_FOLDER PARAMETER_FILE PROBLEM_FILE`.

It is a process of its own because LKH can crash, keeps its state in globals, and cannot be
stopped from within. It starts for every run, so it imports nothing else.
"""

import sys
import time

if __name__ == "__main__":
    sys.path.append(sys.argv[1])
    from _elkai import solve_problem

    with open(sys.argv[2]) as parameters, open(sys.argv[3]) as problem:  # noqa: PTH123
        texts = parameters.read(), problem.read()
    start = time.process_time()
    tour = solve_problem(*texts)
    print(f"Ended after {time.process_time() - start:.6f} with", *tour)
