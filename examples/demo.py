"""What a few callers get from the example's bundles. `make demo` builds them and runs this."""

from textwrap import indent

from profile_loader import ProfileNotFound, load


def show(caller, run, *names):
    print(f"\n{caller}\n  gets {run.profile.name} ({run.reason})")
    for name in names:
        print(f"  {name}: {run.data[name]}")


marketing = load("dist/prod/marketing.json", env="prod")
show("Anyone", marketing.resolve(), "region", "currency", "marketingBudget")
show("Someone who asks for Europe", marketing.resolve("Europe Division"), "currency", "complianceRules")

run = marketing.resolve(user="u-7", company="acme", context={"channel": "sms"})
show("A user at acme, by SMS", run, "brandName", "currency", "monthlyBudget", "outputFormat")
print(f"  mailerApiKey: decrypted by sops, {len(run.secret('mailerApiKey'))} characters, and not in run.data")

try:
    marketing.resolve("Acme", company="globex")
except ProfileNotFound as error:
    print(f"\nA user at globex who asks for acme's profile\n  gets ProfileNotFound: {error}")

sales = load("dist/prod/sales.json", env="prod")
for company in ("acme", "globex"):
    show(
        f"The sales agent, for {company}",
        sales.resolve("Salesforce Integration", company=company),
        "sfInstanceUrl",
    )

run = load("dist/prod/support.json", env="prod").resolve(company="acme")
show("The support agent, for acme", run, "model", "guardrails")
print(indent(run.render("systemPrompt", question="Where is my order?"), "  | ", lambda line: True), end="")

reports = load("dist/prod/reports.json", env="prod")
show("The user u-123", reports.resolve(user="u-123"), "outputFormat", "includeCharts", "maxResultsPerPage")
