#!/usr/bin/env python3
"""Writes include/einkorn/kernel/math_constants.h: the constants, polynomials and tables of ek_exp and its kin.

It needs mpmath, and prints each polynomial's error. Any change to its output changes the bits of users' results.
"""

from __future__ import annotations

import textwrap
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Callable

from mpmath import mp

Real = Any  # mpmath's mpf, which has no annotations
Function = Callable[[Real], Real]

HEADER = Path(__file__).resolve().parent.parent / "include/einkorn/kernel/math_constants.h"
FLOAT, DOUBLE = 24, 53  # bits of precision
NODES, PASSES = 240, 12
LONGEST_CHAIN = {FLOAT: 11, DOUBLE: 6}  # a polynomial of more terms is split into chains that a processor overlaps

mp.prec = 500


def rounded(x: Real, bits: int) -> Real:
    with mp.workprec(bits):
        return +x


def split(x: Real, *widths: int) -> list[Real]:
    """Numbers of those many bits, whose sum is nearest to x."""
    parts: list[Real] = []
    for bits in widths:
        parts.append(rounded(x - mp.fsum(parts), bits))
    return parts


def literal(x: Real, bits: int) -> str:
    digits, exponent = float(rounded(x, bits)).hex().split("p")
    return f"{digits.rstrip('0').rstrip('.')}p{int(exponent)}{'F' if bits == FLOAT else ''}"


@dataclass
class Polynomial:
    """An approximation of `target`. `weight` turns its error into the relative error of the function that uses it."""

    name: str
    comment: str
    target: Function
    weight: Function
    interval: tuple[float, float]
    terms: tuple[int, int]  # for float and for double
    float_interval: tuple[float, float] | None = None

    def fit(self, bits: int) -> list[Real]:
        """Lawson's iteration towards the minimax polynomial: least squares, reweighted each time by the error."""
        low, high = self.float_interval if bits == FLOAT and self.float_interval else self.interval
        count = self.terms[bits == DOUBLE]
        nodes = [(low + high) / 2 + (high - low) / 2 * mp.cospi((k + 0.5) / mp.mpf(NODES)) for k in range(NODES)]
        values, weights = [self.target(x) for x in nodes], [abs(self.weight(x)) for x in nodes]
        powers = [[x**k for x in nodes] for k in range(2 * count)]
        emphasis = [w * w for w in weights]
        for precision in [mp.prec] * PASSES + [bits]:
            moments = [mp.fdot(emphasis, row) for row in powers]
            weighted = [e * v for e, v in zip(emphasis, values)]
            terms = solve([[*moments[k : k + count], mp.fdot(weighted, powers[k])] for k in range(count)], precision)
            errors = [w * abs(mp.polyval(terms[::-1], x) - v) for x, v, w in zip(nodes, values, weights)]
            emphasis = [e * error for e, error in zip(emphasis, errors)]
        print(f"{self.name:10} {bits} bits, {count:2} terms: error {float(max(errors) * 2**bits):.3g} x 2^-{bits}")
        return terms


def solve(rows: list[list[Real]], bits: int) -> list[Real]:
    """Solves normal equations, rounding the lowest term first so that the higher ones make up for its error."""
    for k in reversed(range(len(rows))):
        for i in range(k):
            ratio = rows[i][k] / rows[k][k]
            rows[i] = [a - ratio * b for a, b in zip(rows[i], rows[k])]
    terms: list[Real] = []
    for k, row in enumerate(rows):
        terms.append(rounded((row[-1] - mp.fdot(row[:k], terms)) / row[k], bits))
    return terms


def horner(x: str, terms: list[str]) -> str:
    return f"EK_HORNER{len(terms)}_({x}, {', '.join(terms)})"


def expression(terms: list[str], bits: int) -> str:
    if len(terms) <= LONGEST_CHAIN[bits]:
        return horner("x", terms)
    lead = 3 if len(terms) > 12 else 1  # Horner's rule rounds less, so it keeps the terms that weigh most
    chains = [horner("(x) * (x)", terms[first::2]) for first in (lead, lead + 1)]
    return horner("x", [*terms[:lead], *chains])


def of_root(function: Function) -> Function:
    return lambda z: function(mp.sqrt(z))


def scaled_erfc(q: Real) -> Real:
    a = 4 * (1 + q) / (1 - q)
    return (1 + 2 * a) * mp.exp(a * a) * mp.erfc(a)


def polynomials() -> list[Polynomial]:
    half_ln2, quarter_pi_squared, atanh_squared = (-0.3467, 0.3467), (0, 0.6171), (0, 0.02944)
    return [
        Polynomial("EXP", "(e^x - 1 - x) / x^2", lambda x: (mp.expm1(x) - x) / x**2,
                   lambda x: x * x / mp.exp(x), half_ln2, (5, 10)),
        Polynomial("EXPM1", "The same, for a small relative error in e^x - 1", lambda x: (mp.expm1(x) - x) / x**2,
                   lambda x: x * x / mp.expm1(x), half_ln2, (6, 11)),
        Polynomial("EXP2", "(2^x - 1) / x", lambda x: (2**x - 1) / x, lambda x: x / 2**x, (-0.5, 0.5), (6, 11)),
        Polynomial("LOG1P", "(log(1 + x) - x) / x^2, for float alone", lambda x: (mp.log1p(x) - x) / x**2,
                   lambda x: x * x / mp.log1p(x), (-0.2929, 0.4143), (9, 0)),
        Polynomial("ATANH", "2 (atanh s - s) / s^3 at x = s^2, for double alone",
                   of_root(lambda s: 2 * (mp.atanh(s) - s) / s**3), lambda z: z / 2, atanh_squared, (0, 7)),
        Polynomial("POW", "2 (atanh s - s - s^3 / 3) / s^5 at x = s^2",
                   of_root(lambda s: 2 * (mp.atanh(s) - s - s**3 / 3) / s**5), lambda z: z * z / 2, atanh_squared,
                   (3, 7)),
        Polynomial("SIN", "(sin r - r) / r^3 at x = r^2", of_root(lambda r: (mp.sin(r) - r) / r**3),
                   of_root(lambda r: r**3 / mp.sin(r)), quarter_pi_squared, (3, 6)),
        Polynomial("COS", "(cos r - 1 + r^2 / 2) / r^4 at x = r^2",
                   of_root(lambda r: (mp.cos(r) - 1 + r * r / 2) / r**4), of_root(lambda r: r**4 / mp.cos(r)),
                   quarter_pi_squared, (3, 6)),
        Polynomial("ATAN", "(atan q - q) / q^3 at x = q^2", of_root(lambda q: (mp.atan(q) - q) / q**3),
                   of_root(lambda q: q**3 / mp.atan(q)), (0, 1), (8, 20)),
        Polynomial("ASIN", "(asin s - s) / s^3 at x = s^2", of_root(lambda s: (mp.asin(s) - s) / s**3),
                   of_root(lambda s: s**3 / mp.asin(s)), (0, 0.25), (5, 12)),
        Polynomial("ERF", "-log(erfc x) / x - 1", lambda x: -mp.log(mp.erfc(x)) / x - 1,
                   lambda x: x * mp.erfc(x) / mp.erf(x), (0, 6), (9, 24), (0, 4)),
        Polynomial("ERFC", "(1 + 2 a) e^(a^2) erfc a - 1 at x = (a - 4) / (a + 4)", lambda q: scaled_erfc(q) - 1,
                   lambda q: 1 / scaled_erfc(q), (-1, 0.75), (11, 23), (-1, 0.44)),
        Polynomial("CBRT", "A first guess at x^(-1/3)", lambda x: 1 / mp.cbrt(x), mp.cbrt, (0.7071, 1.4143), (6, 6)),
    ]  # fmt: skip


def define(head: str, body: str) -> str:
    lines = textwrap.wrap(f"#define {head} {body}", 118, subsequent_indent="  ", break_on_hyphens=False)
    return " \\\n".join(lines)


def constants() -> list[str]:
    """A constant in parts has short leading ones where its product with an integer must be exact."""
    whole, halves = ((FLOAT,), (DOUBLE,)), ((FLOAT, FLOAT), (DOUBLE, DOUBLE))
    lines = []
    for names, value, (in_float, in_double) in [
        ("LN2_HI LN2_LO", mp.ln2, ((15, FLOAT), (42, DOUBLE))),
        ("LOG10_2_HI LOG10_2_LO", mp.log10(2), ((15, FLOAT), (42, DOUBLE))),
        ("LOG2_E LOG2_E_LO", 1 / mp.ln2, halves),
        ("LOG10_E LOG10_E_LO", 1 / mp.ln10, halves),
        ("TWO_THIRDS TWO_THIRDS_LO", mp.mpf(2) / 3, halves),
        ("HALF_PI HALF_PI_LO", mp.pi / 2, halves),
        ("HALF_PI_MIDDLE HALF_PI_LAST", mp.pi / 2, ((FLOAT, 16, FLOAT), (DOUBLE, 33, DOUBLE))),
        ("TWO_OVER_PI", 2 / mp.pi, whole),
        ("ROOT_HALF", mp.sqrt(0.5), ((FLOAT,), (21,))),
        ("CBRT_ODD", (1 / mp.cbrt(2) - mp.cbrt(2)) / 2, whole),
        ("CBRT_EVEN", (1 / mp.cbrt(2) + mp.cbrt(2)) / 2 - 1, whole),
    ]:
        parts = list(zip(split(value, *in_float), split(value, *in_double)))
        for name, (single, double) in zip(names.split(), parts[-len(names.split()) :]):
            lines.append(define(f"EK_{name}_", f"EK_PICK_({literal(single, FLOAT)}, {literal(double, DOUBLE)})"))
    return lines


def quadrants(exponent: int) -> Real:
    """2^exponent radians in quadrants, less whole turns: from -2 to 2."""
    x = mp.ldexp(2 / mp.pi, exponent)
    return x - 4 * mp.nint(x / 4)


def tables() -> list[str]:
    with mp.workprec(1400):
        floats = [split(mp.ldexp(quadrants(e), -e), DOUBLE, DOUBLE) for e in range(-22, 106, 8)]
        doubles = []
        for exponent in range(-51, 973, 16):
            x = quadrants(exponent)
            row: list[Real] = []
            for place in (48, 96, 144):
                row.append(mp.ldexp(mp.nint(mp.ldexp(x - mp.fsum(row), place)), -place))
            doubles.append([*row, x - mp.fsum(row)])

    def columns(rows: list[list[Real]]) -> str:
        return ", ".join(literal(x, DOUBLE) for column in zip(*rows) for x in column)

    return [
        "/* Two columns of 16 rows. Row k sums to 2 / pi, less what gives whole turns for a multiple of 2^(8 k - 22). */",
        define("EK_FLOAT_QUADRANTS_", columns(floats)),
        "",
        "/* Four columns of 64 rows. Row k sums to 2^(16 k - 51) radians in quadrants, less whole turns. The first three",
        " * columns are multiples of 2^-48, 2^-96 and 2^-144. */",
        define("EK_DOUBLE_QUADRANTS_", columns(doubles)),
    ]


def main() -> None:
    lines = [
        "/* The numbers behind math.h, each for float and then for double. scripts/math_constants.py writes this file. */",
        "#ifndef EK_KERNEL_MATH_CONSTANTS_H",
        "#define EK_KERNEL_MATH_CONSTANTS_H",
        "/* clang-format off */",
        "",
        "/* X + X_LO is X to twice the precision. X_HI and HALF_PI_MIDDLE are short, so their multiples are exact. */",
        *constants(),
        "",
        "/* a + x (b + x (c + ...)) */",
    ]
    for count in range(3, LONGEST_CHAIN[FLOAT] + 1):
        *lower, highest = names = list("abcdefghijk"[:count])
        body = "EK_FMA_(" * len(lower) + highest + "".join(f", x, {name})" for name in reversed(lower))
        lines.append(define(f"EK_HORNER{count}_(x, {', '.join(names)})", body))
    for p in polynomials():
        terms = {
            bits: [literal(term, bits) for term in p.fit(bits)] for bits, n in zip((FLOAT, DOUBLE), p.terms) if n
        }
        forms = [expression(terms[bits], bits) for bits in terms]
        body = f"EK_PICK_({', '.join(forms)})" if len(forms) == 2 else forms[0]
        lines += ["", f"/* {p.comment} */", define(f"EK_{p.name}_POLYNOMIAL_(x)", body)]
        if p.name in ("SIN", "COS"):
            lines.append(define(f"EK_{p.name}_DOUBLE_TERMS_", ", ".join(terms[DOUBLE])))
    HEADER.write_text("\n".join([*lines, "", *tables(), "", "/* clang-format on */", "#endif", ""]))


if __name__ == "__main__":
    main()
