"""Find the statements of a notebook that some of its cells depend on.

A chapter's simulations and figures take most of its time, and its exercises need few of them.
"""

import ast
from collections.abc import Collection, Iterator

_SCOPES = (ast.FunctionDef, ast.ClassDef, ast.Lambda, ast.comprehension)
_ONLY_SHOW = ("print(", "display(", "plots.", "plt.", "sns.", "ax.", "axes[", "fig.")


def needed(cells: dict[int, str], wanted: Collection[int]) -> dict[int, str]:
    """Cut each cell down to what may affect the `wanted` ones, which stay whole.

    Examples
    --------
    >>> needed({0: "a = [1]\\nb = 2", 1: "a.append(3)\\nprint(a)", 2: "print(a)"}, wanted=[2])
    {0: 'a = [1]', 1: 'a.append(3)', 2: 'print(a)'}
    """
    parsed = {at: ast.parse(source) for at, source in cells.items()}
    lines = [(at, line) for at, cell in parsed.items() for line in cell.body]
    functions: dict[str, set[str]] = {}
    modules, generators = set(), set()
    for _, line in lines:
        if isinstance(line, ast.FunctionDef):
            functions.setdefault(line.name, set()).update(_read(line))
        elif isinstance(line, ast.Import | ast.ImportFrom):
            modules |= {alias.asname or alias.name for alias in line.names}
        elif "default_rng" in ast.unparse(line):
            generators |= set(_changed(line))

    names: set[str] = set()
    kept: dict[int, list[str]] = {}
    for at, line in reversed(lines):
        read = _read(parsed[at] if at in wanted else line)
        while more := {name for called in read for name in functions.get(called, ())} - read:
            read |= more
        changed = {*_changed(line), *(read & generators)} - modules  # a draw moves a generator on
        if at in wanted:
            names |= read
        elif changed & names or isinstance(line, ast.Import | ast.ImportFrom):
            kept.setdefault(at, []).insert(0, ast.unparse(line))
            names = names - _replaced(line) | read
    return {
        at: source if at in wanted else "\n".join(kept[at])
        for at, source in cells.items()
        if at in wanted or at in kept
    }


def _read(node: ast.AST) -> set[str]:
    """Name what a piece of code takes from outside itself."""
    match node:
        case ast.Name(name, ast.Load()):
            return {name}
        case ast.AugAssign(ast.Name(name), _, value):
            return {name} | _read(value)
        case ast.Module(body):
            return _read_in_turn(body)
        case ast.FunctionDef(_, arguments, body):
            return _read(arguments) | _read_in_turn(body) - {a.arg for a in arguments.args}
        case ast.For(target, values, body, []):
            return _read(values) | _read_in_turn(body) - set(_changed(target))
    found = {name for part in ast.iter_child_nodes(node) for name in _read(part)}
    for loop in reversed(getattr(node, "generators", [])):  # of a comprehension
        found = found - set(_changed(loop.target)) | _read(loop.iter)
    return found


def _read_in_turn(lines: list[ast.stmt]) -> set[str]:
    found: set[str] = set()
    for line in reversed(lines):
        found = found - _replaced(line) | _read(line)
    return found


def _replaced(line: ast.stmt) -> set[str]:
    """Name what is certain to have a new value after a statement."""
    targets = line.targets if isinstance(line, ast.Assign) else []
    parts = [part for target in targets for part in getattr(target, "elts", [target])]
    return {part.id for part in parts if isinstance(part, ast.Name)}


def _changed(node: ast.AST) -> Iterator[str]:
    """Name what a statement assigns, assigns into, or hands to a call made for its effect."""
    match node:
        case ast.FunctionDef(name) | ast.ClassDef(name) | ast.Name(name, ast.Store() | ast.Del()):
            yield name
        case ast.Subscript(ctx=ast.Store() | ast.Del()) | ast.Attribute(ctx=ast.Store()):
            yield from _read(node.value)
        case ast.Expr(ast.Call()) if not ast.unparse(node).startswith(_ONLY_SHOW):
            yield from _read(node)
        case _ if not isinstance(node, _SCOPES):
            for part in ast.iter_child_nodes(node):
                yield from _changed(part)
