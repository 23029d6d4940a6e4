import pytest

from profile_compiler.sources.companies import Companies
from profile_compiler.sources.models import Company

UUID = "0b9d6c1e-52f7-4a3b-9c1d-7e8f90a1b2c3"
LISTED = Companies({"acme": Company(id=UUID), "café": Company(id="Org-7")}, ["unlisted"])


@pytest.mark.parametrize(
    ("written", "name", "twin"),
    [
        ("acme", "acme", None),
        (UUID.upper(), "acme", None),
        ("Org-7", "café", None),
        ("cafe\u0301", "café", None),
        ("Acme", None, "acme"),
        ("org-7", None, "Org-7"),
        ("unlisted", None, None),
    ],
)
def test_case_matters_except_in_a_uuid(written, name, twin):
    assert (LISTED.find(written), LISTED.case_twin(written)) == (name, twin)


def test_without_a_list_the_folders_are_the_companies():
    companies = Companies(None, ["acme", UUID.upper()])
    assert companies.name_of(UUID) == UUID.upper()
    assert (companies.find("globex"), companies.name_of("globex")) == (None, "globex")
    assert companies.closest("acmee") == "acme"
