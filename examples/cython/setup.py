"""Build with: python setup.py build_ext --inplace"""

import sys

from Cython.Build import cythonize
from setuptools import Extension, setup

# Without OpenMP, as with Apple's compiler, prange runs on one thread.
openmp = {"linux": ["-fopenmp"], "win32": ["/openmp"]}.get(sys.platform, [])
setup(ext_modules=cythonize(Extension("strategy", ["strategy.pyx"], extra_compile_args=openmp, extra_link_args=openmp)))
