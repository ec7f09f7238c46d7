#!/usr/bin/env python3
"""Writes docs/reference.md from the public headers.

A public name starts with ek_ or EK_ and does not end in an underscore. Its description is the comment that opens its
paragraph, or that follows it on its line, or else one in its header that names it. A function `x_any` with none
is listed with `x`. Any other public name with no description is an error.
"""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PAGE = ROOT / "docs" / "reference.md"
INTRODUCTION = """# Reference

Every public name, with its header's own words. `<einkorn/einkorn.h>` includes all but those for other libraries:
`mpi.h`, `linalg.h`, `fft.h`, `dlpack.h`, `fortran.h`, `hdf5.h` and `sundials.h`. The headers in `kernel/` are those
that a GPU compiles too. A name that ends in `_` is not for users. A function that ends in `_any` is the macro of that
name for an `ek_any_view`.

`scripts/reference.py` writes this page: edit the headers, and run it.
"""

NAME = re.compile(r"\b(?:ek|EK)_\w*[A-Za-z0-9]\b")
COMMENT = re.compile(r"/\*.*?\*/", re.DOTALL)
FUNCTION = re.compile(
    r"(?:EK_API|EK_INLINE_|static inline(?: EK_UNUSED_)?) ([^(]*?(\w+)\(.*?\))\s*(?:[;{]|__attribute__)", re.DOTALL
)
# Include guards, and macros pasted from what no underscore can follow: a nested `op`, or the first word of a type.
UNLISTED = re.compile(r"EK_\w+_H|EK_(OP|COMMON|LISTS|NARROW|NO_INDEX|TYPED)_\w+")
# Headers of machinery, whose few public names are listed under the header where a reader would look.
LISTED_UNDER = {
    "einkorn/host/atomic.h": "einkorn/kernel/atomic.h",
    "einkorn/host/linalg_calls.h": "einkorn/linalg.h",
    "einkorn/kernel/language.h": "einkorn/regions.h",
    "einkorn/kernel/map_table.h": "einkorn/kernel/map.h",
}
# The page's sections, in order. A header is named by its stem, so `view` is view.h and then kernel/view.h.
TOPICS = {
    "Starting, queues and errors": "init exec graph fuse error status api",
    "Views": "view slice view_types types any_view dual",
    "Kernels": "regions define params range reducers team team_types report any_kernel",
    "Memory": "memory",
    "Containers": "map map_types scatter bitset growable tokens",
    "Algorithms": "algorithm sort random split",
    "Numerics": "math atomic bits half complex exact fft",
    "Linear algebra": "linalg small",
    "Files": "npy series vtk hdf5",
    "Profiling": "profile",
    "MPI and other libraries": "mpi dlpack fortran sundials",
}
TOOL_COMMENT = re.compile(r"/\* (clang-format|Device:|NOLINT)|// clang-format")


@dataclass
class Declaration:
    names: list[str]
    text: str


@dataclass
class Group:
    comment: str = ""
    declarations: list[Declaration] = field(default_factory=list)


@dataclass
class Header:
    name: str
    summary: str
    groups: list[Group]


def is_public(name: str) -> bool:
    return bool(NAME.fullmatch(name)) and not UNLISTED.fullmatch(name)


def is_complete(item: str) -> bool:
    if item.count("/*") > item.count("*/"):
        return False
    code = re.sub(r'"(?:\\.|[^"\\\n])*"', "", COMMENT.sub("", item)).strip()
    if code.startswith("#"):
        return not code.endswith("\\")
    if code.count("{") != code.count("}") or code.count("(") != code.count(")"):
        return False
    return not code or code.endswith((";", "}")) or bool(re.fullmatch(r"EK_\w+(\(.*\))?", code, re.DOTALL))


def items(text: str) -> Iterator[str]:
    """Each comment, directive, declaration and blank line at file scope."""
    item = ""
    for line in text.splitlines():
        item += line + "\n"
        if TOOL_COMMENT.match(item):
            item = item if item.count("/*") > item.count("*/") else ""
        elif is_complete(item):
            yield item.rstrip()
            item = ""


def without_internals(definition: str) -> str:
    """A struct or enum, less the members that are not for users."""
    hidden = re.compile(r"\b(ek|EK)_\w+_\b")
    head, *body, tail = definition.splitlines()
    shown = [line for line in body if not hidden.search(COMMENT.sub("", line))]
    return "\n".join([head, *shown, *(["  ..."] if shown != body else []), tail])


def parse(item: str) -> Declaration:
    """What the item declares, and how to show it: a macro without its replacement, and a function without its body."""
    code = COMMENT.sub("", item).strip()
    remark = "".join(" " + comment for comment in COMMENT.findall(item.splitlines()[-1]))
    if macro := re.match(r"#define (\w+)(\([^)]*\)| \d+$)?", code):
        return Declaration([macro[1]], macro[0] + remark)
    if re.match(r"(__extension__ )?typedef |enum ", code):
        named = re.search(r"\(\*(\w+)\)\(|(\w+);$", code)
        names = [named[1] or named[2]] if named else []
        if re.match(r"(typedef )?enum", code) and all(map(is_public, names)):
            names += re.findall(r"[{,]\s*(\w+)", code)
        plain = item.replace("__extension__ ", "")
        return Declaration(names, without_internals(item) if "\n" in item else plain.replace("EK_TWIN_", "union"))
    if function := FUNCTION.match(code):
        return Declaration([function[2]], re.sub(r"\n\s*", "\n    ", function[1]) + ";" + remark)
    return Declaration([], "")


def parse_header(name: str, text: str) -> Header:
    groups = [Group()]
    for item in items(text):
        if not item or item.startswith("/*"):
            groups.append(Group(item))
            continue
        declaration = parse(item)
        declaration.names = list(filter(is_public, declaration.names))
        if declaration.names:
            groups[-1].declarations.append(declaration)
    return Header(name, groups[1].comment, groups[2:])


def place(header: Header, seen: set[str]) -> list[str]:
    """Keeps one declaration of each name, beside its description. Gives the names that have none."""
    placed: dict[str, Group] = {}
    waiting: list[tuple[Group, Declaration]] = []
    for group in header.groups:
        declarations, group.declarations = group.declarations, []
        waiting += [(group, declaration) for declaration in declarations]
    waiting.sort(key=lambda pair: not pair[0].comment)

    lacking = []
    for group, declaration in waiting:
        name = declaration.names[0]
        if name in seen:
            continue
        seen.update(declaration.names)
        naming = [other for other in header.groups if name in NAME.findall(other.comment)]
        twin = placed.get(name[: -len("_any")]) if name.endswith("_any") else None
        if group.comment or "/*" in declaration.text:
            section = group
        elif twin or naming:
            section = twin or naming[0]
        else:
            lacking.append(f"{header.name}: {name}")
            continue
        placed[name] = section
        section.declarations.append(declaration)
    return lacking


def prose(comment: str) -> str:
    """A comment as Markdown. Indented or aligned lines keep their layout, and code in a sentence is marked as code."""
    lines = [re.sub(r"^(/\*| \*) ?", "", line).rstrip() for line in comment[: -len("*/")].splitlines()]
    code = re.compile(r"`[^`]*`|<\w+\.h>|(?:\b(?:ek|EK)_\w+|\*\w+|\b_\w+)(?:\((?:[^()]|\([^()]*\))*\))?")
    paragraphs = []
    for paragraph in "\n".join(lines).strip("\n").split("\n\n"):
        if re.search(r"^ |\S {3}", paragraph, re.MULTILINE):
            paragraphs.append(f"```\n{paragraph}\n```")
        else:
            paragraphs.append(code.sub(lambda found: f"`{found[0].strip('`')}`", paragraph))
    return "\n\n".join(paragraphs)


def render(header: Header, declared: set[str]) -> str:
    sections = []
    for group in header.groups:
        # A comment that starts with a name which nothing plainly declares describes what a macro generates.
        first = NAME.match(group.comment, len("/* "))
        if not group.declarations and (not first or first[0] in declared):
            continue
        code = "\n".join(declaration.text for declaration in group.declarations)
        sections += [f"```c\n{code}\n```"] if code else []
        sections += [prose(group.comment)] if group.comment else []
    return "\n\n".join([f"### {header.name}", prose(header.summary), *sections]) if sections else ""


def by_topic(names: list[str]) -> dict[str, list[str]]:
    """Sorts the headers into TOPICS. One that belongs to no topic is an error."""
    topics = {
        topic: [name for stem in stems.split() for name in names if Path(name).stem == stem]
        for topic, stems in TOPICS.items()
    }
    if unplaced := set(names).difference(*topics.values()):
        sys.exit("Add each of these to TOPICS in scripts/reference.py: " + ", ".join(sorted(unplaced)))
    return topics


def link(text: str, heading: str) -> str:
    return f"[{text}](#{re.sub('[/.,]', '', heading).replace(' ', '-').lower()})"


def generate() -> str:
    include = ROOT / "include"
    paths = sorted(include.rglob("*.h"), key=lambda path: (path.stem, len(path.parts), path))
    headers = [parse_header(str(path.relative_to(include)), path.read_text(encoding="utf-8")) for path in paths]
    declared: set[str] = set()
    if lacking := [name for header in headers for name in place(header, declared)]:
        sys.exit("Describe each of these in a comment, or end its name with an underscore:\n" + "\n".join(lacking))
    named = {header.name: header for header in headers}
    for machinery, section in LISTED_UNDER.items():
        named[section].groups += named.pop(machinery).groups
    pages = {header.name: text for header in named.values() if (text := render(header, declared))}
    contents, sections = ["| Topic | Headers in `einkorn/` |", "|---|---|"], []
    for topic, names in by_topic(list(pages)).items():
        links = ", ".join(link(name.partition("/")[2], name) for name in names)
        contents.append(f"| {link(topic, topic)} | {links} |")
        sections += [f"## {topic}", *(pages[name] for name in names)]
    return "\n\n".join([INTRODUCTION.rstrip(), "\n".join(contents), *sections]) + "\n"


if __name__ == "__main__":
    PAGE.write_text(generate(), encoding="utf-8")
