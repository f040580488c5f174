"""The commands that take formulas."""

import sys
from typing import Annotated, Any

import typer

from expfam.cli import options as o
from expfam.cli.output import has_colour, write_blocks, write_json
from expfam.cli.status import BAD_INPUT, OF_VERDICT, gravest
from symbolic.errors import InputError

_DIGITS = 10
_GIVEN = "Such as 'A = B'; a .tex, .md or .ipynb file; or losses.py::function with --against."

Strict = Annotated[bool, typer.Option("--strict", help="Fail on formulas that are not checked.")]
Against = Annotated[
    str | None, typer.Option("--against", metavar="EXPR", help="What a Python function computes.")
]


def _no_stray_options(formulas: list[str]) -> None:
    for formula in formulas:
        if formula.startswith("--") and formula[2:3].isalpha() and " " not in formula:
            raise InputError(f"there is no option {formula.partition('=')[0]}: see --help")


@o.shown_with(digits=o.Digits, units=o.Units, timeout=o.Timeout)
def evaluate(
    expression: Annotated[
        list[str], typer.Argument(metavar="EXPR", help="Such as 'KL(p_1 || p_2)'.")
    ],
    family: o.Family = None,
    at: o.At = None,
    assume: o.Assume = None,
    let: o.Let = None,
    format: o.FormatOrCode = None,
    **shown: Any,
) -> None:
    """Give a closed form, or a number with its working."""
    from expfam.api.checking import FLOAT_DIGITS
    from expfam.api.code import Code, format_and_library
    from expfam.content.verdicts import evaluation_blocks, evaluation_json
    from expfam.givens import setting_of
    from expfam.request import Request
    from proofs import claims

    _no_stray_options(expression)
    if len(expression) > 1:
        raise InputError("give one expression, in quotes")
    format, library = format_and_library(format)
    request = Request.of(family, format=format, **shown)
    options, is_json = request.options, request.options.format == "json"
    wanted = options.digits or (FLOAT_DIGITS if is_json else _DIGITS)
    found = claims.evaluate(
        expression[0], setting_of(request, assume, let, at), wanted, request.seconds
    )
    if library:
        print(Code.of_evaluation(found, request).source(library), end="")
    elif is_json:
        write_json(evaluation_json(found, options))
    else:
        write_blocks(evaluation_blocks(found), options)


@o.shown_with(units=o.Units, timeout=o.Timeout)
def check(
    given: Annotated[list[str], typer.Argument(metavar="CLAIM|FILE...", help=_GIVEN)],
    family: o.Family = None,
    assume: o.Assume = None,
    let: o.Let = None,
    at: o.At = None,
    against: Against = None,
    strict: Strict = False,
    format: o.Format = None,
    **shown: Any,
) -> None:
    """Prove or refute claims, files and Python functions, and say how to mend what is wrong."""
    from expfam.api.checking import findings_in
    from expfam.api.reports import Report, as_function, as_path
    from expfam.content.verdicts import judgement_blocks, judgement_json
    from expfam.givens import setting_of
    from expfam.request import Request
    from proofs import claims

    _no_stray_options(given)
    request = Request.of(family, format=format, **shown)
    setting, options = setting_of(request, assume, let, at), request.options
    is_json = options.format == "json"
    statuses: list[int] = []
    reports: list[dict[str, Any]] = []
    files = []
    for text in given:
        try:
            if against is not None or as_function(text):
                from expfam.api.functions import check_function

                result = check_function(text, against, request, setting)
                statuses.append(OF_VERDICT[result.verdict])
                if is_json:
                    reports.append(result.json())
                else:
                    print(result.written(options.but(terminal=has_colour())))
            elif path := as_path(text):
                files.append(findings_in(path, request, setting))
            else:
                judged = claims.check(text, setting, request.seconds)
                statuses.append(OF_VERDICT[judged.verdict])
                if is_json:
                    reports.append(judgement_json(judged, options))
                else:
                    write_blocks(judgement_blocks(judged), options)
        except InputError as error:
            print(f"expfam: {error}", file=sys.stderr)
            statuses.append(BAD_INPUT)
    report = Report(request, [finding for found in files for finding in found], strict)
    if files:
        statuses.append(OF_VERDICT[report.verdict])
    if files and not is_json:
        print(report.written(options.but(terminal=has_colour())))
    elif len(given) == len(reports) == 1:
        write_json(reports[0])
    elif files or reports:
        data = report.json() if files else {"claims": [], "not_checked": []}
        verdicts = [each for each, status in OF_VERDICT.items() if status == gravest(statuses)]
        write_json(data | {"verdict": (*verdicts, None)[0], "claims": reports + data["claims"]})
    raise typer.Exit(gravest(statuses))
