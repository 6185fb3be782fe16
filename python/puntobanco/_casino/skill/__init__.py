"""`skill`: how good a predictor's calls are.

scoring.py has the public function, which takes its arguments through these steps:

1. calls.py reads calls, or winners, from whatever form they come in.
2. results.py reads the results, and settles one unit on each call. That leaves a small table of counts.
3. odds.py holds those counts to the exact odds, with the review's sequential test.
4. The figures make a `Skill`, in score.py.
"""
