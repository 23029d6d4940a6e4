"""The shape of each kind of file. The descriptions become hover text in editors."""

from profile_compiler.sources.models.agent import AgentFile, Prompt
from profile_compiler.sources.models.base import FileModel, Name, Names, Unacceptable, listed
from profile_compiler.sources.models.layers import Aimed, Overlay, Variant, WrittenExperiment, long_form
from profile_compiler.sources.models.profile import AgentSection, Body, ProfileFile, SharedFile
from profile_compiler.sources.models.records import RecordFile
from profile_compiler.sources.models.sections import FunctionSource, IntegrationSource, Section, Steps
from profile_compiler.sources.models.settings import Company, Policy, Settings
from profile_compiler.sources.models.targets import For, Match
from profile_compiler.sources.models.times import TIME_OF_A_DATE, Starts, as_written

__all__ = [
    "AgentFile",
    "AgentSection",
    "Aimed",
    "Body",
    "Company",
    "FileModel",
    "For",
    "FunctionSource",
    "IntegrationSource",
    "Match",
    "Name",
    "Names",
    "Overlay",
    "Policy",
    "ProfileFile",
    "Prompt",
    "RecordFile",
    "Section",
    "Settings",
    "SharedFile",
    "Starts",
    "Steps",
    "TIME_OF_A_DATE",
    "Unacceptable",
    "Variant",
    "WrittenExperiment",
    "as_written",
    "listed",
    "long_form",
]
