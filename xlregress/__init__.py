"""Linear regression for people who live in spreadsheets."""

from importlib import import_module
from typing import TYPE_CHECKING

from xlregress.version import __version__

if TYPE_CHECKING:
    from xlregress.api import Branding, Files, Result, fit
    from xlregress.batch.jobfile import read_job
    from xlregress.batch.runner import run_batch
    from xlregress.deliver.mail import (
        FateUnknownError,
        NoServiceError,
        NotSentError,
        PartlySentError,
    )
    from xlregress.errors import (
        AmbiguityError,
        DataError,
        DeliveryError,
        UsageError,
        XlregressError,
    )
    from xlregress.remedy import Remedy

__all__ = [
    "AmbiguityError",
    "Branding",
    "DataError",
    "DeliveryError",
    "FateUnknownError",
    "Files",
    "NoServiceError",
    "NotSentError",
    "PartlySentError",
    "Remedy",
    "Result",
    "UsageError",
    "XlregressError",
    "__version__",
    "fit",
    "read_job",
    "run_batch",
]

_LAZY = {
    "api": ("Branding", "Files", "Result", "fit"),
    "batch.jobfile": ("read_job",),
    "batch.runner": ("run_batch",),
    "deliver.mail": ("FateUnknownError", "NoServiceError", "NotSentError", "PartlySentError"),
    "errors": ("AmbiguityError", "DataError", "DeliveryError", "UsageError", "XlregressError"),
    "remedy": ("Remedy",),
}


def __getattr__(name: str) -> object:
    """Each name loads on first use, so that the command line can tune its process first."""
    for module, names in _LAZY.items():
        if name in names:
            return getattr(import_module(f"xlregress.{module}"), name)
    raise AttributeError(f"module 'xlregress' has no attribute {name!r}")
