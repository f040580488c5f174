"""Proofs and derivations, step by step."""

from collections.abc import Iterator, Sequence
from typing import Any

from expfam.content.card import assumed, formula_json, legend_of, sayings, title
from expfam.documents.blocks import Block, Bullets, Directive, Display, Heading, Row, display, said
from expfam.style import Options
from families.model import Model
from proofs.steps import Chain, Derivation, Omission, Proof
from symbolic.phrases import phrase
from symbolic.terms import is_op


def statement(derivation: Derivation) -> Display:
    return Display(tuple(map(Row.of, derivation.statement)))


def chain_blocks(chain: Chain) -> Iterator[Block]:
    reasons = [step.reason for step in chain.steps]
    yield from [] if chain.is_checkable else [Directive("skip")]
    if not chain.of_equations:
        row = Row(tuple(chain.sides), tuple(chain.relations), tuple(reasons))
        yield Display((row,), stepwise=True)
    elif all(is_op(side, "eq") for side in chain.sides):
        yield Display(tuple(map(Row.of, chain.sides, [None, *reasons])), stepwise=True)
    else:  # conditions, each of which follows from the one before and is no claim by itself
        for side, reason in zip(chain.sides, [None, *reasons], strict=True):
            yield from [said(phrase("document.hence", reason=reason))] if reason else []
            yield from (Directive("skip"), display(side))


def steps(derivation: Derivation, detail: str) -> Iterator[Block]:
    for chain in derivation.shown(detail):
        yield from [said(chain.intro)] if chain.intro else []
        yield from chain_blocks(chain)
    yield from (said(note, tone="aside") for note in derivation.notes)
    if (failure := derivation.failure) is not None:
        yield said(phrase("proof.failed_step", step=failure.term))
        yield from [said(failure.decision.reason)] if failure.decision.reason else []


def proof_blocks(model: Model, proof: Proof, detail: str) -> Iterator[Block]:
    yield statement(proof)
    yield from [legend_of(model, [statement(proof)])] if proof.featured else []
    yield from steps(proof, detail)
    yield said(phrase(f"verdict.{proof.verdict}"), tone=proof.verdict)


def proofs_blocks(
    model: Model, found: Sequence[Proof | Omission], detail: str, options: Options
) -> list[Block]:
    proofs = [proof for proof in found if isinstance(proof, Proof)]
    shown: list[Block] = [Heading((title(model, options.lang),))]
    for proof in proofs:
        shown += [Heading((proof.title,), 2), *proof_blocks(model, proof, detail)]
    if omitted := tuple((o.title, ": ", o.reason) for o in found if isinstance(o, Omission)):
        shown += [Heading((phrase("proof.omitted"),), 2), Bullets(omitted)]
    shown += assumed(dict.fromkeys(a for proof in proofs for a in proof.assumptions))
    proved = sum(proof.verdict == "proved" for proof in proofs)
    summary = Heading((phrase("proof.summary", proved=proved, total=len(proofs)),), 2)
    return [*shown, legend_of(model, shown), summary]


def proof_json(proof: Proof, options: Options) -> dict[str, Any]:
    return {
        "name": proof.name,
        "title": sayings([proof.title], options)[0],
        "statement": [formula_json(line, options) for line in proof.statement],
        "verdict": proof.verdict,
        "assumptions": sayings(proof.assumptions, options),
        "steps": [
            formula_json(step.term, options)
            | {
                "from": formula_json(before, options),
                "relation": step.relation,
                "rule": step.rule,
                "reason": sayings([step.reason], options)[0],
                "basis": step.basis,
                "conditions": [options.render(c, "json") for c in step.conditions],
                "verdict": step.decision.verdict,
            }
            for chain in proof.chains
            for before, step in zip(chain.sides, chain.steps, strict=False)
        ],
    }


def proofs_json(found: Sequence[Proof | Omission], options: Options) -> dict[str, Any]:
    omitted = (o for o in found if isinstance(o, Omission))
    return {
        "identities": [proof_json(proof, options) for proof in found if isinstance(proof, Proof)],
        "left_out": [{"name": o.name, "reason": sayings([o.reason], options)[0]} for o in omitted],
    }
