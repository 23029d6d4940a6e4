"""`editor`: the schemas and settings that give an editor completion and errors."""

from profile_compiler.editor.files import editor_files
from profile_compiler.editor.vscode import SETTINGS

__all__ = ["SETTINGS", "editor_files"]
