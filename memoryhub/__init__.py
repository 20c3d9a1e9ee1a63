import os

# Recall multiplies small matrices on many threads at once; a BLAS pool would only spin.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
