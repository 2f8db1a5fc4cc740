"""Hatchling's hook: put the course into a wheel or an sdist, with only the released assignments."""

import runpy
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class CourseFiles(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":  # that reads the clone itself
            return
        root = Path(self.root)
        paths = runpy.run_path(str(root / "logitkit" / "paths.py"))
        files = [*paths["handed_out"](root), *paths["visible"](root, "data"), paths["RELEASED"]]
        inside = Path("logitkit", "_course") if self.target_name == "wheel" else Path()
        build_data["force_include"].update({str(root / f): str(inside / f) for f in files})
