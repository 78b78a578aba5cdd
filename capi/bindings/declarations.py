#!/usr/bin/env python3
"""Keeps the bindings equal to sheaf.h.

Without arguments, checks that the raw Rust and Julia declarations are those that the header gives (cgo reads
the header itself), and that each binding uses every operation, flag, method and dtype. `write` first writes
the declarations anew.
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

HERE = Path(__file__).resolve().parent
HEADER = re.sub(r"/\*.*?\*/", "", (HERE / "../../include/sheaf/sheaf.h").read_text(), flags=re.S)
NOTICE = "Generated from sheaf.h by capi/bindings/declarations.py; sheaf.h documents each item."
CALLBACK = "int32_t (*report)(void* user, int64_t done, int64_t total)"

# C type: (Rust, Julia)
TYPES = {
    "void": ("c_void", "Cvoid"),
    "char": ("c_char", "Cchar"),
    "double": ("f64", "Float64"),
    "int32_t": ("i32", "Int32"),
    "int64_t": ("i64", "Int64"),
    "uint32_t": ("u32", "UInt32"),
    "callback": ('Option<unsafe extern "C" fn(*mut c_void, i64, i64) -> i32>', "Ptr{Cvoid}"),
}
ALIASES = re.findall(r"typedef (\w+) (\w+);", HEADER)
HANDLES = re.findall(r"typedef struct \w+ (\w+);", HEADER)
TYPES |= {name: (name, TYPES[base][1]) for base, name in ALIASES}
TYPES |= {name: (name, "Cvoid") for name in HANDLES}

# (name, C type, value). Flags are the ones written in hexadecimal.
CONSTANTS = [
    (name, "uint32_t" if value.startswith("0x") else "int32_t", value.replace("INT32_MIN", str(-(2**31))))
    for name, value in re.findall(r"#define (SHEAF_\w+) +(\S+)", HEADER)
]
# (C result type, name, [[C type, parameter], ...])
FUNCTIONS = [
    (result, name, [" ".join(p.split()).rsplit(" ", 1) for p in parameters.split(",") if p != "void"])
    for result, name, parameters in re.findall(
        r"^(\w[\w *]*) (sheaf_\w+)\(([^;]*)\);", HEADER.replace(CALLBACK, "callback report"), flags=re.M
    )
]


def rust_type(c: str) -> str:
    if not c.endswith("*"):
        return TYPES[c][0]
    return ("*const " if c.startswith("const ") else "*mut ") + rust_type(c[:-1].removeprefix("const "))


def julia_type(c: str) -> str:
    return f"Ptr{{{julia_type(c[:-1].removeprefix('const '))}}}" if c.endswith("*") else TYPES[c][1]


def rust() -> Iterator[str]:
    yield f"// {NOTICE}\n\nuse std::os::raw::{{c_char, c_void}};\n"
    yield from (f"pub type {name} = {rust_type(base)};" for base, name in ALIASES)
    yield from (f"#[repr(C)] pub struct {name} {{ _opaque: [u8; 0] }}" for name in HANDLES)
    yield ""
    yield from (f"pub const {name}: {rust_type(c)} = {value};" for name, c, value in CONSTANTS)
    yield '\nextern "C" {'
    for result, name, parameters in FUNCTIONS:
        typed = ", ".join(f"{parameter}: {rust_type(c)}" for c, parameter in parameters)
        yield f"    pub fn {name}({typed}){'' if result == 'void' else ' -> ' + rust_type(result)};"
    yield "}"


def julia() -> Iterator[str]:
    yield f"# {NOTICE}\n"
    yield from (f"const {name} = {julia_type(c)}({value})" for name, c, value in CONSTANTS)
    yield ""
    for result, name, parameters in FUNCTIONS:
        plain = ", ".join(parameter for _, parameter in parameters)
        typed = ", ".join(f"{parameter}::{julia_type(c)}" for c, parameter in parameters)
        is_operation = parameters[:1] == [["const sheaf_context*", "context"]]
        macro = "@long_ccall" if is_operation else "@ccall"
        yield f"{name}({plain}) =\n    {macro} libsheaf.{name}({typed})::{julia_type(result)}"


GENERATED = {HERE / "rust/sheaf-sys/src/declarations.rs": rust, HERE / "julia/src/declarations.jl": julia}
SOURCES = {"Rust": "rust/src/**/*.rs", "Go": "go/*.[cg]*", "Julia": "julia/src/*.jl"}


def faults() -> Iterator[str]:
    if len(FUNCTIONS) != len(re.findall(r"\bsheaf_\w+\(", HEADER)):
        yield "sheaf.h has a declaration that this script cannot read"
    for path, generate in GENERATED.items():
        if path.read_text() != "\n".join(generate()) + "\n":
            yield f"{path.relative_to(HERE)} differs from sheaf.h: run declarations.py write"
    needed = [name for name, _, _ in CONSTANTS if not name.startswith("SHEAF_ERROR") and name != "SHEAF_MAX_RANK"]
    needed += [name for _, name, _ in FUNCTIONS if name.endswith("_into") or "_set_" in name]
    for language, pattern in SOURCES.items():
        words = {w for p in HERE.glob(pattern) if p not in GENERATED for w in re.findall(r"\w+", p.read_text())}
        yield from (f"the {language} binding does not use {name}" for name in needed if name not in words)


if sys.argv[1:] == ["write"]:
    for path, generate in GENERATED.items():
        path.write_text("\n".join(generate()) + "\n")
sys.exit("\n".join(faults()) or None)
