"""Diagnostics for people. Colour codes are stripped on printing unless the output is a terminal."""

from collections.abc import Iterator, Sequence

from click import style

from profile_compiler.diagnostics import Diagnostic, counted, errors_in, listing
from profile_compiler.report.terminal import printable

_WINDOW = 120


def as_text(diagnostics: Sequence[Diagnostic]) -> str:
    return "\n\n".join([*("\n".join(_lines(diagnostic)) for diagnostic in diagnostics), tally(diagnostics)])


def tally(diagnostics: Sequence[Diagnostic]) -> str:
    errors = len(errors_in(diagnostics))
    counts = ((errors, "error"), (len(diagnostics) - errors, "warning"))
    return ", ".join(counted(count, noun) for count, noun in counts if count)


def remarks(diagnostic: Diagnostic) -> Iterator[str]:
    """What follows the source line: related places, the profiles reached, and the hint."""
    yield from (related.sentence for related in diagnostic.related)
    profiles = diagnostic.profiles
    is_only_itself = len(profiles) == 1 and diagnostic.file.rpartition(".")[0].endswith(f"/{profiles[0]}")
    if profiles and not is_only_itself:
        yield f"breaks {counted(len(profiles), 'profile')}: {listing(profiles, 5)}"
    if diagnostic.hint:
        yield f"hint: {diagnostic.hint}"


def _lines(diagnostic: Diagnostic) -> Iterator[str]:
    colour = "red" if diagnostic.severity == "error" else "yellow"
    title = style(f"{diagnostic.severity}[{diagnostic.code}]", fg=colour, bold=True)
    gutter = " " * (len(str(diagnostic.line)) + 1)
    yield f"{title}: {style(printable(diagnostic.message), bold=True)}"
    position = f"{printable(diagnostic.file)}:{diagnostic.line}:{diagnostic.column}"
    yield f"{gutter}{style('-->', fg='blue')} {position}"
    if diagnostic.source is not None:
        line, indent, width = _excerpt(diagnostic.source, diagnostic.column - 1, diagnostic.width)
        bar = style("|", fg="blue")
        yield f"{gutter} {bar}"
        yield f" {style(str(diagnostic.line), fg='blue')} {bar} {line}"
        yield f"{gutter} {bar} {' ' * indent}{style('^' * width, fg=colour, bold=True)}"
    for remark in remarks(diagnostic):
        yield f"{gutter} {style('=', fg='blue')} {printable(remark)}"


def _excerpt(source: str, start: int, width: int) -> tuple[str, int, int]:
    """The part of a line around the fault, and the screen cells before and under the fault."""
    from rich.cells import cell_len

    source = source.replace("\t", " ").rstrip()
    left = max(0, start - _WINDOW // 2) if len(source) > _WINDOW else 0
    right = left + _WINDOW
    before = ("…" if left else "") + printable(source[left:start])
    rest = printable(source[start:right]) + ("…" if len(source) > right else "")
    return (
        before + rest,
        cell_len(before),
        max(1, cell_len(printable(source[start : min(start + width, right)]))),
    )
