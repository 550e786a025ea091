"""Compiles the decoder. All else about the package is in setup.cfg."""

from Cython.Build import cythonize
from setuptools import Extension, setup

MODULES = ["spacy_relsurf.names.keys", "spacy_relsurf.detect.joint.kernel"]
DIRECTIVES = {
    "language_level": 3,
    "infer_types": True,
    "cdivision": True,
    "auto_pickle": False,
}

extensions = [Extension(name, [name.replace(".", "/") + ".pyx"]) for name in MODULES]
setup(ext_modules=cythonize(extensions, build_dir="build", compiler_directives=DIRECTIVES))
