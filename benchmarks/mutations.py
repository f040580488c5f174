"""Break each rule of the kernel on purpose, and see a test fail.

    python -m benchmarks.mutations

Each mutation replaces one piece of source in a copy of the package.
"""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).parents[1]

# The module of symbolic/kernel, what it says, and the slip.
# fmt: off
MUTATIONS = [
    ("forms", "fmpq((-1) ** (whole % 2))", "fmpq(1)"),
    ("forms", "from_powers({atom.args[0]: 2 * pairs})", "from_powers({atom.args[0]: pairs})"),
    ("forms", "square = subtract(constant(1),", "square = add(constant(1),"),
    ("forms", 'case "delta" if power > 0:\n            return 1, None', 'case "delta" if power > 0:\n            return 0, None'),
    ("forms", "shifts=2", "shifts=1"),
    ("forms", "shifts=power", "shifts=1"),
    ("forms", "return power - 2 * pairs, None", "return 0, None"),
    ("fractions", "power + whole.get(atom, 0)", "power"),
    ("fractions", "common[divisor] += 1", "common[divisor] += 2"),
    ("fractions", "coefficient *= content**multiplicity", "coefficient *= content"),
    ("fractions", "(number.q, -1)", "(number.q, 1)"),
    ("elementary", "coefficient *= (-1) ** (int(exponent) % 2)", "pass"),
    ("elementary", 'op("abs", atom) if Sign.POSITIVE in sign', "atom if Sign.POSITIVE in sign"),
    ("elementary", "return forms.scale(form, -1) if Sign.NEGATIVE in sign else form", "return form"),
    ("elementary", "if c.p % 2]", "if not c.p % 2]"),
    ("elementary", "n.form(z / w)", "n.form(z * w)"),
    ("elementary", "forms.subtract(logarithm(n, n.form(z))", "forms.add(logarithm(n, n.form(z))"),
    ("normal", "forms.subtract(_logarithm(n, top)", "forms.add(_logarithm(n, top)"),
    ("special", "1 if shift >= 0 else -1", "1"),
    ("special", "(-1) ** k * factorial(k)", "(-1) ** k"),
    ("special", "(-1) ** (k + 1) * factorial(k)", "(-1) ** k * factorial(k)"),
    ("special", "multiple == 1 and n.facts.is_integer(turns := n.form(unit / PI))", "multiple == 1 and (turns := n.form(unit / PI))"),
    ("special", "at_one - 2 * log(2)", "at_one - log(2)"),
    ("special", "if n.holds(branch(guess)):", "if True:"),
    ("special", "forms.subtract(forms.multiply(cosine, c)", "forms.add(forms.multiply(cosine, c)"),
    ("special", "s, c = c, forms.scale(s, -1)", "s, c = c, s"),
    ("special", "forms.scale(x, -1)), (-1) ** k)", "forms.scale(x, -1)), 1)"),
    ("special", "not strictly or n.is_nonzero(u + 1)", "True"),
    ("special", "if not difference or Sign.ZERO not in n.signs.of(difference):", "if True:"),
    ("relations", "(x - HALF)", "(x - 1)"),
    ("relations", "(0 if k else log(m))", "0"),
    ("relations", '- PI * op("cot", PI * x)', '+ PI * op("cot", PI * x)'),
    ("special", 'sign = -1 if call.head == "besseli" else 1', "sign = 1"),
    ("relations", "2 * cosine**2 - 1", "1 - 2 * cosine**2"),
    ("relations", 'if n.holds(op("gt", sign * x, 0)):', "if sign == 1:"),
    ("relations", "in Sign.NONPOSITIVE", "in Sign.ANY"),
    ("relations", "whole - second", "whole + second"),
    ("relations", "low * special.rising(x, shift)", "low * special.rising(x + 1, shift)"),
    ("relations", "low * fixed[0] ** shift", "low * fixed[0]"),
    ("relations", "low + special.polygamma_rise", "low - special.polygamma_rise"),
    ("relations", "mul(*(x**a for", "add(*(x**a for"),
    ("series", "_at(long, high - j)", "_at(long, high - j - 1)"),
    ("series", "_at(long, low + j)", "_at(long, low + j + 1)"),
    ("series", "else limit - step", "else limit + step"),
    ("series", "[onward.at(term, m, start), step]", "[step]"),
    ("series", "[onward.at(term, m, start), step]", "[onward.at(term, m, start)]"),
    ("series", "if not onward.is_nonzero(forms.to_term(a)):", "if False:"),
    ("convergence", "factorials < 0 or", "factorials != 0 or"),
    ("convergence", 'op("lt", ratio**2, 1)', 'op("le", ratio**2, 1)'),
    ("convergence", "exp(power * a * (log(a) - 1))", "exp(-power * a)"),
    ("convergence", "all(map(onward.holds, conditions_of(body)))", "True"),
    ("convergence", "all(_falls(", "any(_falls("),
    ("convergence", "return None if by_power or k in a.free | b.free else a", "return a"),
    ("sums", "(high + 1) ** k - low**k", "high**k - low**k"),
    ("sums", "if index not in other.free and n.holds(within):", "if index not in other.free:"),
    ("sums", "low, size) - last", "low, size) + last"),
    ("sums", "1 / (high - low + 1)", "1 / high"),
    ("chains", "return letter if is_symmetric(n, letter) else", "return letter if True else"),
    ("chains", "for letter in reversed(word))", "for letter in word)"),
    ("chains", "if low is not ONE or sum(", "if sum("),
    ("matrices", 'for letter in reversed(parts(word, "matmul"))]', 'for letter in parts(word, "matmul")]'),
    ("matrices", "elementary.power(n, scalar, n.form(size))", "scalar"),
    ("matrices", 'Op("outer", (left, right)) if left is right:\n            return Sign.NONNEGATIVE', 'Op("outer", (left, right)) if left is right:\n            return Sign.POSITIVE'),
    ("matrices", "chains.product(*word)) | Sign.ZERO", "chains.product(*word))"),
    ("inverses", "inverse - weight / factor", "inverse + weight / factor"),
    ("inverses", "a * second + b * first", "b * second + a * first"),
    ("entries", "return entry(matrix, j, i)", "return entry(matrix, i, j)"),
    ("explicit", "mul((-1) ** place, row[column]", "mul(1, row[column]"),
    ("explicit", "if k != j]", "if k != i]"),
    ("defined", "yield nonzero(divisor)", "return"),
    ("defined", "nonnegative(base) if exponent > 0 else positive(base)", "nonnegative(base)"),
    ("defined", "yield from FUNCTIONS[head].domain(*arguments)", "return"),
    ("defined", 'yield nonzero(op("det", matrix))', "return"),
    ("defined", "in_range(index, 1, size)", "in_range(index, 1, size)[:2]"),
    ("defined", ', op("ge", high, low - 1))', ")"),
    ("calculus", "change(top) / bottom - top", "change(top) / bottom + top"),
    ("calculus", 'return -op("matmul", node', 'return op("matmul", node'),
    ("calculus", "node * op(\"sum\", change(body) / body", "node * op(\"sum\", change(body)"),
    ("facts", "if sign is Sign.POSITIVE and self.is_integer(form):", "if sign is Sign.POSITIVE:"),
    ("facts", "if n.ranges.get(index) == limits or n.holds(within):", "if True:"),
    ("facts", "/ g[monomial]) > 0:", "/ g[monomial]) != 0:"),
    ("facts", "plus(new.sign, times(sign_of(ratio), old.sign))", "plus(new.sign, old.sign)"),
    ("facts", " and sign is not Sign.ZERO:", ":"),
    ("signs", "own = times(sign_of(ratio), fact.sign)", "own = fact.sign"),
    ("signs", "if not low.strict and not high.strict:", "if False:"),
    ("signs", "if root.imag.contains(0) and", "if False and"),
    ("signs", "return times(lead, plus(sign, Sign.NONNEGATIVE))", "return lead"),
    ("signs", "return times(first, larger)", "return first"),
    ("monotone", "Sign(0) if n.is_nonzero(x - anchor) else start", "Sign(0)"),
    ("monotone", "if not all(map(piece.holds, conditions_of(term) + conditions_of(slope))):", "if False:"),
    ("bounds", "Sign.POSITIVE if sign(x) is Sign.POSITIVE else Sign.NONZERO", "Sign.POSITIVE"),
    ("bounds", 'Sign(0) if n.holds(op("ge", high, low)) else Sign.ZERO', "Sign(0)"),
    ("bounds", 'low is not high and (high is INFINITY or n.holds(op("lt", low, high)))', "True"),
    ("bounds", "holds(positive(substitute(body,", "holds(nonnegative(substitute(body,"),
    ("calculus", "(inner,)) if change(inner).free.isdisjoint(directions):", "(inner,)):"),
    ("calculus", "set(map(exponential_rate, terms))) == 1", "set(map(exponential_rate, terms))) >= 1"),
    ("calculus", "exponential_rate(top) - exponential_rate(bottom)", "exponential_rate(top) + exponential_rate(bottom)"),
    ("truth", "Num(0))) if left is right:", "Num(0))):"),
    ("bounds", "*conditions_of(whole), signs)", "*conditions_of(whole))"),
    ("monotone", '("lt", lows, Sign.NEGATIVE)', '("lt", lows, Sign.POSITIVE)'),
    ("monotone", "plus(start, times(turn, slope))", "times(turn, slope)"),
    ("matrices", " and len(shape(at)) == 1:", ":"),
    ("entries", 'case "sum" | "product" | "integral" as head', 'case "sum" as head'),
    ("context", " and not shape(part):", ":"),
    ("context", "all(choice._is_zero(term, cases - 1) for", "any(choice._is_zero(term, cases - 1) for"),
    ("context", "(one + op(\"transpose\", one)) / 2 if variable.symmetric else one", "one"),
]
# fmt: on


def survives(copy, module, rule, slip):
    path = copy / "symbolic" / "kernel" / f"{module}.py"
    source = path.read_text("utf-8")
    assert rule in source, f"{module} no longer says {rule}"
    path.write_text(source.replace(rule, slip, 1), "utf-8")
    # The tests of size would only slow the run.
    arguments = [
        "-B",
        "-m",
        "pytest",
        "-xq",
        "-p",
        "no:cacheprovider",
        "tests/symbolic/kernel",
        "-k",
    ]
    command = [sys.executable, *arguments, "not test_bounds"]
    try:
        return subprocess.run(command, cwd=copy, capture_output=True, timeout=120).returncode == 0
    except subprocess.TimeoutExpired:
        return False
    finally:
        path.write_text(source, "utf-8")


def main(mutations):
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder)
        shutil.copytree(ROOT / "symbolic", copy / "symbolic")
        shutil.copytree(ROOT / "tests/symbolic/kernel", copy / "tests/symbolic/kernel")
        shutil.copy(ROOT / "pyproject.toml", copy)
        assert survives(copy, "forms", "Form", "Form"), "the tests fail as they are"
        survivors = [mutation for mutation in mutations if survives(copy, *mutation)]
    for survivor in survivors:
        print("no test fails:", *survivor, sep="  |  ")
    print(f"{len(mutations) - len(survivors)} of {len(mutations)} mutations are caught.")
    return bool(survivors)


if __name__ == "__main__":
    sys.exit(main([m for m in MUTATIONS if m[0] in sys.argv[1:]] or MUTATIONS))
