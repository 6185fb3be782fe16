"""Running a job on many shoes: the engines, the run loop, checkpoints, `Study` and dealing."""
