#!/usr/bin/env python3
"""Writes seeded Csmith programs as one case, in which each item runs a program and gives the hash of its globals.

A kernel may have no mutable statics, so each program's globals become the members of a local struct, which its functions
take by pointer. A seed is passed over if its program is trivial, or as plain C does not end quickly or makes a
misaligned access. That is undefined, and Csmith does it through pointers to packed members.
"""

from __future__ import annotations

import argparse
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

OPTIONS = [
    *("--no-argc", "--concise", "--inline-function"),
    *("--max-funcs", "3", "--max-block-depth", "3", "--max-expr-complexity", "6"),
    *("--max-array-dim", "2", "--max-array-len-per-dim", "4"),
]
FEWEST_BYTES = 3000

# What Csmith's safe_math.h expects, and a hash in place of its checksum, whose state is static.
SUPPORT = """\
#undef SAFE_MATH_H
#define STATIC static inline
#define FUNC_NAME(name) safe_##name
#define UNDEFINED(value) (value)
#define LOG_INDEX
#define LOG_EXEC
#define transparent_crc(value, name, flag) (hash = (hash ^ hash >> 29 ^ (uint64_t)(value)) * 0x9E3779B97F4A7C15u)
"""

# Prints the place of each program that ends, with no trap, within 20 ms of processor time.
TRIAL = """
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>
int main(void) {
  for (size_t k = 0; k < sizeof programs / sizeof *programs; k++) {
    int status = 1;
    if (!fork()) {
      prctl(PR_SET_DUMPABLE, 0);
      setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_value.tv_usec = 20000}, NULL);
      programs[k]();
      _exit(0);
    }
    wait(&status);
    if (!status) printf("%zu\\n", k);
  }
}
"""

GLOBAL = re.compile(r"^static ([^=(\n]*\b(g_\d+)[^=\n]*) = (.*);.*\n", re.MULTILINE)


def with_context(program: str, seed: int) -> str:
    """The program as a function `uint64_t seed_N(void)`, and with the seed in every name at file scope."""
    program = re.sub(r'^(#include "csmith.h"|static long __undefined;|.*printf\(.*)$', "", program, flags=re.MULTILINE)
    program = re.sub(r"\b([SU]\d+|func_\d+)\b", rf"\1_{seed}", program)
    variables = GLOBAL.findall(program)
    context = f"struct context_{seed}"
    members = "".join(f"  {declaration};\n" for declaration, _, _ in variables)
    values = "".join(f"    .{name} = {value.replace('g_', 'c_.g_')},\n" for _, name, value in variables)

    types, functions = re.split(r"(?=^(?:inline )?static [^=\n]*\bfunc_)", GLOBAL.sub("", program), maxsplit=1, flags=re.MULTILINE)
    functions = re.sub(r"\bg_\d+", r"c->\g<0>", functions)
    functions = re.sub(r"\bfunc_\w+\(", r"\g<0>c, ", functions)
    functions = re.sub(r"^((?:inline )?static [^\n(]*\()c, ", rf"\1{context} *c, ", functions, flags=re.MULTILINE)
    functions = functions.replace("c, void)", "c)").replace("(c, )", "(c)")

    functions, main = functions.split("int main (void)\n{")
    main = re.sub(r"^ *(platform_main_\w+|crc32_gentab)\(.*\n", "", main, flags=re.MULTILINE)
    return (
        f"{types}{context} {{\n{members}}};\n{functions}"
        f"static uint64_t seed_{seed}(void) {{\n  {context} c_ = {{\n{values}  }}, *c = &c_;\n  uint64_t hash = 1;"
        f"{main.replace('return 0;', 'return hash;')}\n"
    )


def generate(seed: int, folder: Path) -> str | None:
    """One program, unless it is trivial. Csmith leaves a file in the folder that it runs in."""
    command = ["csmith", "--seed", str(seed), *OPTIONS]
    program = subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, text=True, check=True).stdout
    return with_context(program, seed) if len(program) >= FEWEST_BYTES and GLOBAL.search(program) else None


def ending_quickly(programs: dict[int, str], support: str, folder: Path) -> dict[int, str]:
    """Those of the programs that pass a trial as plain C."""
    seeds = list(programs)
    headers = "".join(f"#include <{name}.h>\n" for name in ("float", "limits", "math", "stdint"))
    table = f"static uint64_t (*const programs[])(void) = {{{', '.join(f'seed_{seed}' for seed in seeds)}}};"
    (folder / "trial.c").write_text(headers + support + "".join(programs.values()) + table + TRIAL)
    flags = ["-w", "-pipe", "-fsanitize=alignment", "-fsanitize-undefined-trap-on-error"]
    subprocess.run([os.environ.get("CC", "cc"), *flags, "trial.c", "-o", "trial", "-lm"], cwd=folder, check=True)
    places = subprocess.run([folder / "trial"], stdout=subprocess.PIPE, text=True, check=True).stdout.split()
    return {seeds[int(place)]: programs[seeds[int(place)]] for place in places}


def programs_from(seed: int, count: int, support: str, folder: Path) -> dict[int, str]:
    """The first `count` programs that are kept, by seed."""
    kept: dict[int, str] = {}
    while len(kept) < count:
        candidates: dict[int, str] = {}
        while len(kept) + len(candidates) < count:
            if program := generate(seed, folder):
                candidates[seed] = program
            seed += 1
        kept |= ending_quickly(candidates, support, folder)
    return kept


def as_case(programs: dict[int, str], support: str) -> str:
    """A double holds 53 bits of each hash."""
    cases = "".join(f"  case {item}: hash = seed_{seed}(); break;\n" for item, seed in enumerate(programs))
    return (
        "#include <einkorn/einkorn.h>\n#include <float.h>\n#include <limits.h>\n#include <math.h>\n"
        f"#define PROBE_COUNT {len(programs)}\n"
        "EK_IMPORT(UNSAFE, UNSAFE_FLOAT, NO_LONGLONG)\n"
        f"EK_KERNELS_BEGIN\n{support}{''.join(programs.values())}"
        f"EK_FOR(probe, (i), ek_out(double, 1, got)) {{\n  uint64_t hash = 0;\n  switch (i) {{\n{cases}  }}\n"
        "  ek_at(got, i) = (double)(hash >> 11);\n}\nEK_KERNELS_END\n"
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    parser.add_argument("--seed", type=int, default=1, help="the first to try")
    parser.add_argument("--count", type=int, default=20, help="of programs to keep")
    parser.add_argument("--headers", type=Path, default=Path("/usr/include/csmith"), help="where safe_math.h is")
    arguments = parser.parse_args()
    support = SUPPORT + (arguments.headers / "safe_math.h").read_text()
    with tempfile.TemporaryDirectory() as folder:
        programs = programs_from(arguments.seed, arguments.count, support, Path(folder))
    arguments.output.write_text(as_case(programs, support))
    return 0


if __name__ == "__main__":
    sys.exit(main())
