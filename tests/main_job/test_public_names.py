import subprocess
import sys
from importlib import import_module

import pytest

import xlregress

MAIL_ERRORS = ("NotSentError", "NoServiceError", "PartlySentError", "FateUnknownError")
# Where the first release's manual said to import each from.
TAUGHT = {
    "read_job": "xlregress.batch.jobfile",
    "run_batch": "xlregress.batch.runner",
    **dict.fromkeys(MAIL_ERRORS, "xlregress.deliver.mail"),
}


@pytest.mark.parametrize("name", TAUGHT)
def test_the_first_releases_import_paths_give_the_same_objects(name):
    assert getattr(import_module(TAUGHT[name]), name) is getattr(xlregress, name)


def test_every_name_is_there_and_none_loads_until_it_is_used():
    script = (
        "import sys, xlregress\n"
        "print('numpy' in sys.modules)\n"
        "from xlregress import *\n"
        "print(AmbiguityError.__name__, Remedy.__name__, 'xlwings' in sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout.split() == ["False", "AmbiguityError", "Remedy", "False"], done.stderr
