"""Turns the C examples of the manual into programs: extract.py FOLDER

A block with a `main` is one program. A page's other blocks make one together: a paragraph that starts with a definition
goes into a kernel region, and the rest into `main`, in order. A `text` block is what the C block before it prints.
A block under "<!-- not run -->" is left out. Each program is written to FOLDER/name.c, and its name is printed.
"""

from __future__ import annotations

import re
import sys
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
NAMES = ("tutorial", "kernels", "teams", "queues", "fusion", "porting", "linalg")
PAGES = ["README.md", *(f"docs/{name}.md" for name in NAMES)]
BLOCK = re.compile(r"^(<!-- not run -->\n)?```(c|text)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
DEFINITION = re.compile(r"EK_|static |typedef ")
FRAME = """#include <einkorn/einkorn.h>
#include <einkorn/linalg.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

EK_KERNELS_BEGIN
{definitions}
EK_KERNELS_END

int main(int argc, char **argv) {{
ek_init(&argc, argv);
ek_exec *exec = ek_default_exec();
ek_scope_begin();
{statements}
ek_scope_end();
return ek_finalize();
}}
"""


@dataclass
class Example:
    code: str
    output: str = ""


def read_examples(page: Path) -> list[Example]:
    examples: list[Example] = []
    for left_out, language, text in BLOCK.findall(page.read_text(encoding="utf-8")):
        if left_out:
            continue
        if language == "c":
            examples.append(Example(text))
        else:
            examples[-1].output += text
    return examples


def assemble(fragments: list[Example]) -> Example:
    paragraphs = [text for fragment in fragments for text in re.split(r"\n\n(?=\S)", fragment.code)]
    code = FRAME.format(
        definitions="\n".join(text for text in paragraphs if DEFINITION.match(text)),
        statements="\n".join(text for text in paragraphs if not DEFINITION.match(text)),
    )
    return Example(code, "".join(fragment.output for fragment in fragments))


def programs() -> dict[str, Example]:
    named = {}
    for page in PAGES:
        examples = read_examples(ROOT / page)
        found = [example for example in examples if "int main(" in example.code]
        if len(found) < len(examples):
            found.append(assemble([example for example in examples if example not in found]))
        for number, program in enumerate(found, 1):
            named[f"doc_{Path(page).stem.lower()}_{number}"] = program
    return named


def main(folder: Path) -> None:
    for name, program in programs().items():
        source = folder / f"{name}.c"
        if not source.exists() or source.read_text(encoding="utf-8") != program.code:
            source.write_text(program.code, encoding="utf-8")
        print(name)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
