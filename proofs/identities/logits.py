"""What holds for logits: one-hot targets, and shifts that change nothing."""

from collections.abc import Iterator

from families import quantities as q
from families.further.letters import free_letter
from families.model import Model, blocks, pairing
from proofs.derivations import theorems
from proofs.steps.assembly import Argument, as_stated
from proofs.steps.subject import Subject
from proofs.steps.working import Working
from symbolic.conditions import Domain, in_range
from symbolic.kernel.entries import entry
from symbolic.phrases import phrase
from symbolic.shapes import shape
from symbolic.terms import ONE, Num, Term, add, exp, is_op, log, op
from symbolic.trees import fresh_index


def takes_logits(model: Model) -> bool:
    """Whether F is the logarithm of the sum of the exponentials of θ's entries."""
    theta, symbols = model.theta, blocks(model.theta)
    if is_op(theta, "list") and not any(symbol.shape for symbol in symbols):
        softmax = log(add(*map(exp, symbols)))
    elif len(symbols) == 1 and len(shape(theta)) == 1:
        softmax = op("logsumexp", theta)
    else:
        return False
    return model.kernel(*model.domain).equal(model.log_normalizer, softmax)


def _targets(s: Subject) -> Iterator[tuple[Term, Term, Domain]]:
    """A class k, its one-hot vector, and the range of k."""
    (size,) = shape(s.theta())
    if is_op(s.theta(), "list"):
        classes = range(1, len(blocks(s.theta())) + 1)
        yield from ((Num(k), op("list", *(int(i == k) for i in classes)), ()) for k in classes)
        return
    k = free_letter(s.model, "k", "c", "l")
    i = fresh_index(k, size)
    yield k, op("each", op("delta", i, k), i, ONE, size), in_range(k, 1, size)


def one_hot(s: Subject) -> Argument:
    statement, chains = [], []
    if s.model.carrier is ONE:
        by_probabilities = -pairing(s.eta(1), log(s.eta(2)))
        chains.append(theorems.mean_surprise(s, 1, 2).then(by_probabilities, "log_softmax"))
        statement.append(op("eq", chains[0].start, by_probabilities))
    for k, target, classes in _targets(s):
        loss = -log(entry(s.eta(), k))
        working = Working(s, -pairing(target, log(s.eta())), phrase("intro.one_hot", k=k), classes)
        chains.append(working.then(loss, "one_hot"))
        statement.append(op("eq", working.start, loss))
    return statement, chains


def one_hot_gradient(s: Subject) -> Argument:
    theta, chains = s.theta(), []
    for k, target, classes in _targets(s):
        start = q.grad(-log(entry(s.eta(), k)), theta)
        chains.append(
            Working(s, start, given=classes)
            .then(q.grad(s.F(theta) - entry(theta, k), theta), "log_softmax", outline=True)
            .then(s.F(theta, 1) - target, "termwise")
            .then(s.eta() - target, "mean_parameter", fact=op("eq", s.eta(), s.F(theta, 1)))
        )
    return as_stated(*chains)


def shift(s: Subject) -> Argument:
    chains = []
    for direction in s.dual.flat:
        offset = free_letter(s.model, "c", "s", "u") * direction
        theta, far = s.theta(), s.theta(2) + offset
        intro = phrase("intro.shift", offset=offset)
        gradient = Working(s, s.F(theta + offset, 1), intro).then(s.F(theta, 1), "flat_direction")
        gain = pairing(s.eta(1), offset)
        divergence = (
            Working(s, s.bregman(far, s.theta(1)))
            .then(s.F(far) - s.F(s.theta(1)) - pairing(s.eta(1), far - s.theta(1)), "bregman")
            .then(theorems.tangent_gap(s, 2, 1), "gains_cancel", outline=True, gain=gain)
            .then(s.bregman(s.theta(2), s.theta(1)), "bregman")
        )
        chains += [gradient, divergence]
    return as_stated(*chains)
