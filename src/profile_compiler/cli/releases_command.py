from itertools import islice

import click

from profile_compiler.cli.channel_options import channel_address, channel_env_option, destination_argument
from profile_compiler.cli.common import Session, echo, echo_json, format_option


@click.command("releases")
@destination_argument
@channel_env_option
@click.option(
    "-n", "--limit", type=click.IntRange(1, 10**9), default=20, metavar="N", help="At most N. Default: 20."
)
@format_option()
@click.pass_obj
def command(session: Session, destination: str, env: str | None, limit: int, output_format: str) -> None:
    """List a channel's releases, newest first. It needs no repository.

    \b
    Examples:
      profile-compiler releases s3://bucket/profiles --env prod
      profile-compiler releases https://cdn.example.com/profiles --env prod -n 1 --format json
    """
    from profile_compiler.publish.releases import as_failures, live_release, releases_before
    from profile_compiler.publish.report import history_json, history_text
    from profile_compiler.publish.stores import readable

    address = channel_address(session, destination, env)
    with as_failures(address):
        store = readable(address)
        live = live_release(store, address)
        manifests = [live, *islice(releases_before(store, live.release.serial), limit - 1)]
    if output_format == "json":
        echo_json({"channel": str(address), "releases": history_json(manifests)})
    else:
        echo(history_text(manifests))
