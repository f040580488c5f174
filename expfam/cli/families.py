"""The commands about a family as a whole."""

from typing import Annotated, Any

import typer

from expfam.cli import options as o
from expfam.cli.output import write_blocks, write_json
from expfam.cli.status import DONE, OF_VERDICT, UNDECIDED, gravest
from symbolic.errors import InputError

# Written out, since the table of results would load the engine.
_RESULTS = (
    "Only these results or groups, in every form. card: eta, theta, conjugate, fisher, bregman, "
    "dual_bregman, kl, entropy, cross_entropy. divergences: jeffreys, skew_jensen, bhattacharyya, "
    "hellinger2, renyi, alpha_divergence, chi2, chernoff. inference: cgf, mgf, cumulants, mle, "
    "cramer_rao, conjugate_prior, posterior, jeffreys_prior, canonical_link, variance_function, "
    "deviance. geometry: metric, natural_gradient, theta_path, eta_path, christoffel, curvature, "
    "fisher_rao. Or all."
)


def list_catalog(
    cards: Annotated[bool, typer.Option("--cards", help="Print every family's card.")] = False,
    format: o.Format = None,
    lang: o.Lang = None,
    palette: o.Palette = None,
) -> None:
    """List the catalog, with each family's keywords."""
    if cards:
        from expfam.content.catalog import catalog_cards
        from expfam.style import Options

        options = Options.parse(format=format, lang=lang, palette=palette)
        if options.format == "json":
            raise InputError("cards in JSON come one at a time: use `expfam derive`")
        write_blocks(catalog_cards(options), options)
        return
    from expfam.content.listing import entries, table

    if (format or "text").lower() not in ("text", "json") or (lang or "en").lower() not in (
        "en",
        "ko",
    ):
        raise InputError("the list comes as `text` or `json`, in `en` or `ko`")
    found = entries((lang or "en").lower())
    if (format or "").lower() == "json":
        write_json(found)
    else:
        print(table(found))


@o.shown_with(units=o.Units, timeout=o.Timeout)
def derive(
    family: o.FamilyArgument,
    show: Annotated[list[str] | None, typer.Option(metavar="RESULTS", help=_RESULTS)] = None,
    coordinates: Annotated[
        str | None,
        typer.Option("--in", metavar="theta|eta|ordinary|all", help="The forms to show."),
    ] = None,
    format: o.FormatOrCode = None,
    **options: Any,
) -> None:
    """Print a family's card: every result in closed form."""
    from expfam.api.code import card_source, format_and_library
    from expfam.content import card
    from expfam.documents.blocks import said
    from expfam.request import Request

    if coordinates not in (None, "all", *card.COORDINATES):
        raise InputError(f"--in takes {', '.join(card.COORDINATES)} or all, not {coordinates!r}")
    format, library = format_and_library(format)
    request = Request.of(family, format=format, **options)
    asked = (request.family, show or (), coordinates, request.options, request.seconds)
    if library:
        source, complete = card_source(request, show or (), coordinates, library)
        print(source, end="")
    elif request.options.format == "json":
        data, complete = card.card_json(*asked)
        write_json(data)
    else:
        blocks, complete = card.card(*asked)
        write_blocks(
            [*blocks, *(said(note, tone="aside") for note in request.notes)], request.options
        )
    raise typer.Exit(DONE if complete else UNDECIDED)


@o.shown_with(timeout=o.Timeout)
def prove(
    family: o.FamilyArgument,
    identities: Annotated[
        list[str] | None, typer.Argument(metavar="[IDENTITY]...", help="Only these identities.")
    ] = None,
    detail: o.Detail = "steps",
    format: o.Format = None,
    **options: Any,
) -> None:
    """Prove the standard identities, step by step."""
    from expfam.content.proofs import proofs_blocks, proofs_json
    from expfam.request import Request
    from proofs.identities import prove as proved
    from proofs.steps import Proof

    request = Request.of(family, format=format, **options)
    found = proved(request.family, identities or (), seconds=request.seconds)
    if request.options.format == "json":
        write_json(proofs_json(found, request.options))
    else:
        write_blocks(proofs_blocks(request.family, found, detail, request.options), request.options)
    raise typer.Exit(gravest(OF_VERDICT[p.verdict] for p in found if isinstance(p, Proof)))


def trusted() -> None:
    """List the facts that proofs take on trust."""
    from proofs.trusted import trusted_facts

    for name, statement in trusted_facts():
        print(f"{name}\n    {statement}")
