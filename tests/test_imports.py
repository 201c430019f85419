"""What the import contracts in pyproject.toml cannot see."""

import ast
import re
from pathlib import Path

import grimp
import networkx as nx

import markov_skill

PACKAGE = Path(markov_skill.__file__).parent


def test_no_files_import_one_another_in_a_circle():
    """Imports inside functions count, and so do those for annotations, but for three.

    A system's steps take a scene, and it holds its house rules; rules reach it as `scene.system` and `self.system`.
    A scene counts its checks through `counting`, whose functions take the scene.
    """
    imports = grimp.build_graph("markov_skill", cache_dir=None)
    graph = nx.DiGraph({module: imports.find_modules_directly_imported_by(module) for module in imports.modules})
    graph.remove_edge("markov_skill.rules.scene", "markov_skill.rules.system")
    graph.remove_edge("markov_skill.rules.house", "markov_skill.rules.system")
    graph.remove_edge("markov_skill.rules.counting", "markov_skill.rules.scene")
    assert graph.has_edge("markov_skill.solver.exact", "markov_skill.solver.stages")
    assert [sorted(files) for files in nx.strongly_connected_components(graph) if len(files) > 1] == []


def test_only_the_registries_import_by_name():
    """The contracts do not see such an import, so each of these may only reach down, to its own entries."""

    def hides_an_import(node):
        if not (
            isinstance(node, ast.Call) and re.search("import_module|__import__|resolve_name", ast.unparse(node.func))
        ):
            return False
        name = node.args[0]
        return not isinstance(name, ast.Constant) or name.value.startswith((".", "markov_skill"))

    def imports_by_name(file):
        return any(map(hides_an_import, ast.walk(ast.parse(file.read_bytes()))))

    found = {file.relative_to(PACKAGE).as_posix() for file in PACKAGE.rglob("*.py") if imports_by_name(file)}
    assert found == {"__init__.py", "cli/__init__.py", "registry.py", "systems/__init__.py"}
