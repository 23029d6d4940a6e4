"""Where a company's own values for an agent go: its default there, or else its one shared default file."""

from collections.abc import Iterator

from profile_compiler.compile.company_defaults import is_scopes_default
from profile_compiler.compile.inputs import Document
from profile_compiler.project.project import Project
from profile_compiler.sources.file_names import Numbering
from profile_compiler.sources.layout import COMPANIES, SHARED
from profile_compiler.sources.yaml.edit import dump_yaml
from profile_compiler.ui.form.section import WrittenSection
from profile_compiler.ui.saving.plan import Plan


def default_of(project: Project, agent: str, company: str | None) -> Document | None:
    """The company's own, or with None the agent's."""
    found = project.index(agent).defaults_for(company or "")
    return next((each for each in found if each.company == company and is_scopes_default(each)), None)


def beginning(plan: Plan, agent: str, company: str, *, is_to_save: bool) -> tuple[str, bytes]:
    """The path and content of a shared file that becomes the company's default in the agent."""
    project = plan.before.project
    for file in (each for each in project.common.company_defaults.get(company, ()) if each.file.active):
        with plan.editing(file.path, file.file.as_text) as data:
            WrittenSection(data, ("agents", agent)).remove("default")
        return file.path, plan.read(file.path) or b""
    slugs = Numbering().of(f"{SHARED}/{COMPANIES}/{company}/default")
    path = next(f"profiles/{slug}.yaml" for slug in slugs if slug not in project.common.shared)
    others = [name for name in project.agent_names if name != agent and is_to_save]
    left_out = {name: {"default": False} for name in _unsuited(project, others, company, path)}
    return path, dump_yaml({"default": True} | ({"agents": left_out} if left_out else {}))


def _unsuited(project: Project, agents: list[str], company: str, path: str) -> Iterator[str]:
    """The agents in which the file would be passed over, stand alone, or bring a fault."""
    after = project.after({path: dump_yaml({"default": True})})
    for agent in agents:
        served = default_of(after, agent, company)
        if served is None or served.path != path or served.base is None or _has_errors(after, agent, served):
            yield agent


def _has_errors(project: Project, agent: str, document: Document) -> bool:
    problems = project.subset(agent, [document]).for_company(document.company).resolved(agent).problems
    return any(each.severity == "error" and each.profile == document.slug for each in problems)
