from pathlib import Path

import click

from profile_compiler.cli.channel_options import (
    channel_address,
    channel_env_option,
    destination_argument,
    sign_option,
)
from profile_compiler.cli.common import Session, echo, echo_json, format_option


@click.command("rollback")
@destination_argument
@channel_env_option
@sign_option
@click.option(
    "--to",
    "serial",
    type=click.IntRange(1),
    metavar="SERIAL",
    help="Default: the last release that served other bundles.",
)
@click.option(
    "--trust",
    "trusted_files",
    multiple=True,
    type=click.Path(path_type=Path),
    metavar="PUBLIC.pem",
    help="Also accept a release that this earlier key signed.",
)
@format_option()
@click.pass_obj
def command(
    session: Session,
    destination: str,
    env: str | None,
    key_files: tuple[Path, ...],
    serial: int | None,
    trusted_files: tuple[Path, ...],
    output_format: str,
) -> None:
    """Serve an earlier release again, under a new serial. It needs no repository and no build.

    \b
    Examples:
      profile-compiler rollback s3://bucket/profiles --env prod --sign key.pem
      profile-compiler rollback s3://bucket/profiles --env prod --sign key.pem --to 41
    """
    from profile_compiler.publish.keys import signing_keys
    from profile_compiler.publish.releases import as_failures
    from profile_compiler.publish.report import outcome_json, outcome_text
    from profile_compiler.publish.rollback import roll_back
    from profile_compiler.publish.update import Update
    from profile_loader._shared import channel

    keys = signing_keys([session.start / file for file in key_files])
    address = channel_address(session, destination, env)
    with as_failures(address):
        earlier = (
            channel.trusted_keys(session.start / file for file in trusted_files) if trusted_files else []
        )
        trust = [*earlier, *(key.public_key() for key in keys)]
        outcome = roll_back(Update(address, keys, force=False), serial, trust)
    if output_format == "json":
        echo_json(outcome_json(outcome, address))
    else:
        echo(outcome_text(outcome, address))
