"""Pick the right profile from a compiled bundle.

profiles = load("dist/prod/marketing.json")
run = profiles.resolve(user="u-1", company="acme")
run.data, run.secret("apiKey")
"""

from . import _optional
from ._bundle import Profile
from ._errors import (
    BundleError,
    ComputedError,
    DataError,
    IntegrationError,
    ProfileError,
    ProfileNotFound,
    ProfileUnavailable,
    SecretError,
    TemplateError,
)
from ._profiles import Profiles, load
from ._run import Run

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ._optional.log import JsonLinesLog
    from ._optional.table import IntegrationTable
else:

    def __getattr__(name):
        """These two are imported on first use, so that they add nothing to start-up."""
        if name == "IntegrationTable":
            return _optional.table.IntegrationTable
        if name == "JsonLinesLog":
            return _optional.log.JsonLinesLog
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


__all__ = [
    "BundleError",
    "ComputedError",
    "DataError",
    "IntegrationError",
    "IntegrationTable",
    "JsonLinesLog",
    "Profile",
    "ProfileError",
    "ProfileNotFound",
    "ProfileUnavailable",
    "Profiles",
    "Run",
    "SecretError",
    "TemplateError",
    "load",
]
