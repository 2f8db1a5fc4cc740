"""Load custom/custom.css in everyone's JupyterLab."""

from pathlib import Path

c = get_config()  # noqa: F821

c.LabApp.custom_css = True
c.ServerApp.tornado_settings = {"static_custom_path": [str(Path(__file__).with_name("custom"))]}
