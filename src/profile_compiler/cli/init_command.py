import shlex
from pathlib import Path

import click

from profile_compiler.cli.common import Session, echo, echo_json, format_option
from profile_compiler.diagnostics import counted, listing
from profile_compiler.report.terminal import printable

# Each template, with what `resolve` can show of it and a profile that `new` can add.
TEMPLATES = {
    "regional": ("europe", "asia --extends base"),
    "departments": ("finance", "legal --extends base"),
    "multi-tenant": ("--company acme", "default --company initech --extends base"),
    "environments": ("--env prod", "fast --extends standard"),
}


@click.command("init")
@click.option(
    "--template",
    type=click.Choice([*TEMPLATES]),
    default="regional",
    show_default=True,
    help="What the profiles differ by.",
)
@click.option(
    "--age-recipient",
    "recipients",
    multiple=True,
    metavar="KEY",
    help="A public key that can decrypt the secrets. It writes .sops.yaml. Repeat it for several.",
)
@format_option()
@click.pass_obj
def command(session: Session, template: str, recipients: tuple[str, ...], output_format: str) -> None:
    """Start a profiles repository that builds and passes its own tests.

    It goes in the current folder, or the one that -C names. No file is overwritten.

    \b
    Examples:
      profile-compiler init
      profile-compiler -C my-profiles init --template multi-tenant
      profile-compiler init --age-recipient "$(age-keygen -y ~/.config/sops/age/keys.txt)"
    """
    from profile_compiler.project.writing import write_files
    from profile_compiler.scaffold.init import next_steps, plan_repository

    root = session.start
    start = plan_repository(root, template, recipients)
    write_files({root / path: content for path, content in start.files.items()})
    steps, commands = next_steps(root, start), _commands(root, start.agents[0], template)
    if output_format == "json":
        echo_json({"written": sorted(start.files), "kept": start.kept, "commands": commands, "steps": steps})
        return
    names = [f"`{name}`" for name in start.agents]
    agents = f"the agent{'s' if names[1:] else ''} {listing(names)}"
    lines = [f"Wrote {counted(len(start.files), 'file')} for {agents}:"]
    lines += [f"  {path}" for path in sorted({".vscode/" if ".vscode/" in p else p for p in start.files})]
    lines += [f"Kept your {path}" for path in start.kept]
    lines += ["", "Try it:", *(f"  {command}" for command in commands)]
    lines += ["", "Next steps:", *(f"  - {step}" for step in steps)] if steps else []
    echo("\n".join(map(printable, lines)))


def _commands(root: Path, agent: str, template: str) -> list[str]:
    shown, added = TEMPLATES[template]
    arguments = ["test", f"resolve {agent} {shown}", "build", f"new {agent} {added}"]
    move = [] if root == Path.cwd().resolve() else [shlex.join(["cd", str(root)])]
    return [*move, *(f"profile-compiler {words}" for words in arguments)]
