"""What `publish`, `releases` and `rollback` share."""

from __future__ import annotations

import re
from pathlib import Path
from typing import TYPE_CHECKING

import click

from profile_compiler.cli.common import Session
from profile_compiler.cli.options import environment_option
from profile_compiler.diagnostics import RequestError

if TYPE_CHECKING:
    from profile_loader._shared import channel

destination_argument = click.argument("destination", metavar="DEST")
channel_env_option = environment_option(help="The environment. Its channel is DEST/E.")
sign_option = click.option(
    "--sign",
    "key_files",
    multiple=True,
    type=click.Path(path_type=Path),
    metavar="KEY.pem",
    help="Sign with this Ed25519 key; repeat it for several. Default: $PROFILE_COMPILER_SIGNING_KEY.",
)


def channel_address(session: Session, destination: str, env: str | None) -> channel.Address:
    from profile_compiler.publish.releases import as_failures
    from profile_loader._shared import channel

    if not destination.strip():
        raise RequestError("DEST is empty; give a folder, or an address such as s3://bucket/profiles")
    if env is not None and not re.fullmatch(r"\w[\w.-]*", env):
        raise RequestError(f"`{env}` is not the name of an environment")
    with as_failures():
        address = channel.Address.parse(destination, str(session.start))
    return address if env is None else address.child(env)
