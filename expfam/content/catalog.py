"""Every card of the catalog on one page, with one legend."""

from expfam.content.card import card
from expfam.content.comments import commented
from expfam.documents.blocks import Block, Bullets, Directive, Heading, Legend, displayed, said
from expfam.request import Request
from expfam.style import Options
from families.catalog import catalog
from symbolic.phrases import phrase


def catalog_cards(options: Options) -> list[Block]:
    cards: list[Block] = []
    for name in catalog():
        request = Request.of(name)
        title, *rest = card(request.family, (), None, options, request.seconds)[0]
        assert isinstance(title, Heading)
        cards += (Heading((*title.words, f" ({name})"), 2), Directive("family", name))
        for block in commented(rest, request, ()):
            cards += [said(phrase("card.assumed"))] if isinstance(block, Bullets) else []
            cards += [] if isinstance(block, Heading | Legend) else [block]
    heading, how = Heading((phrase("card.catalog"),)), said(phrase("card.generated"))
    return [heading, how, Directive("skip"), Legend(tuple(displayed(cards))), *cards]
