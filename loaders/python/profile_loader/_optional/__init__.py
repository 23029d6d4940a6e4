"""What a plain `resolve` does not need. `_optional.NAME` imports that module on first use."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from . import (
        admission,
        audiences,
        calls,
        cel,
        channel,
        compact,
        layers,
        log,
        nested,
        reload,
        secrets,
        shares,
        sources,
        status,
        table,
        templates,
        vault,
    )

    __all__ = [
        "admission",
        "audiences",
        "calls",
        "cel",
        "channel",
        "compact",
        "layers",
        "log",
        "nested",
        "reload",
        "secrets",
        "shares",
        "sources",
        "status",
        "table",
        "templates",
        "vault",
    ]
else:

    def __getattr__(name):
        if name.startswith("_"):
            raise AttributeError(name)
        return __import__(name, globals(), level=1)
