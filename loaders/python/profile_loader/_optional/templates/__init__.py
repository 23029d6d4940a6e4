"""Filling in templates. docs/templates.md says how, exactly. Only `jinja` and its imports need a library."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from . import braces, failure, filling, jinja, metering, placeholder, sandbox

    __all__ = ["braces", "failure", "filling", "jinja", "metering", "placeholder", "sandbox"]
else:

    def __getattr__(name):
        if name.startswith("_"):
            raise AttributeError(name)
        return __import__(name, globals(), level=1)
