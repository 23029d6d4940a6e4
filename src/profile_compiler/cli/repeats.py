"""Click keeps only the last value of an option that is given twice, and says nothing."""

from copy import copy

import click

# An alias or a script gives these first, and its caller overrides them. Neither narrows what is checked.
_LAST_WINS = {"-C", "--format"}


def refuse_repeats(command: click.Command, context: click.Context, arguments: list[str]) -> None:
    """In a command and in the subcommand that it names. The same value twice is harmless."""
    singles = [
        param for param in command.params if _takes_one_value(param) and _LAST_WINS.isdisjoint(param.opts)
    ]
    params = [_repeatable(param) if param in singles else param for param in command.params]
    lenient = click.Context(click.Command(None), resilient_parsing=True)
    lenient.allow_interspersed_args = command.allow_interspersed_args
    values, rest, _ = click.Command(None, params=params).make_parser(lenient).parse_args(list(arguments))
    for option in singles:
        given = values.get(option.name or "")
        if isinstance(given, list) and len(set(given)) > 1:
            raise click.UsageError(f"{option.opts[0]} is given more than once; it takes one value", context)
    if isinstance(command, click.Group) and rest and (inner := command.get_command(context, rest[0])):
        refuse_repeats(inner, click.Context(inner, context, rest[0]), rest[1:])


def _takes_one_value(param: click.Parameter) -> bool:
    return isinstance(param, click.Option) and not (param.is_flag or param.multiple)


def _repeatable(param: click.Parameter) -> click.Parameter:
    twin = copy(param)
    twin.multiple = True
    return twin
