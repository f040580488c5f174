"""θ(η) at a removable singularity of ∇F or of its inverse, where no formula can be evaluated."""

from families.model import Model, blocks
from symbolic.inversion.limits import limit
from symbolic.inversion.regions import intervals
from symbolic.kernel.defined import conditions_of
from symbolic.numeric.enclosure import truth
from symbolic.terms import Op, Term


def at_a_hole(model: Model, eta: Term) -> Term | None:
    if model.is_abstract:
        return None
    kernel, function = model.kernel(), model.log_normalizer
    if kernel.is_zero(eta):
        is_inside = truth(model.at(Op("and", model.domain), eta))
        if is_inside and kernel.equal(function, model.at(function, -model.theta)):
            return eta  # An even function is least at the origin.
    [x, *others] = blocks(model.theta)
    if not others and not x.shape:
        cells = intervals((*model.domain, *conditions_of(model.gradient)), x, kernel) or []
        for cell in cells[1:]:
            slope = limit(model.gradient, x, cell.low, 1, kernel)
            if slope is not None and kernel.equal(slope, eta):
                return cell.low
    return None
