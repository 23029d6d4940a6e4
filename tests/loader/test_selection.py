import uuid
from datetime import UTC, date, datetime, timedelta, timezone

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from helpers.bundles import ACME_ID, load_agent
from helpers.repository import Repo
from profile_loader import DataError, ProfileError, ProfileNotFound, ProfileUnavailable

USER_ID = "0B6F2C1E-0000-4000-8000-00000000ABCD"
SETTINGS = {"companies": {"acme": {"id": ACME_ID}, "globex": {"active": False}, "initech": {"id": "42"}}}
PROFILES = {
    "base": {"default": True},
    "europe": {
        "name": "Europe Division",
        "id": "eu-1",
        "priority": 10,
        "tags": ["region"],
        "description": "EU",
    },
    "quebec": {"name": "Québec"},
    "off": {"active": False},
    "parent": {"abstract": True},
    "january": {"expires": "2099-01-31"},
    "mine": {"user": USER_ID, "default": True},
    "companies/acme/default": {"default": True, "name": "Europe Division"},
    "companies/initech/default": {"default": True, "expires": "2099-01-31"},
}


@pytest.fixture(scope="module")
def profiles(tmp_path_factory):
    return load_agent(Repo(tmp_path_factory.mktemp("selection")), PROFILES, SETTINGS)


def test_a_profile_describes_itself(profiles):
    profile = profiles.resolve("europe").profile
    assert (profile.id, profile.slug, profile.name) == ("eu-1", "europe", "Europe Division")
    assert (profile.description, profile.tags, profile.priority) == ("EU", ["region"], 10)
    plain = profiles.resolve().profile
    assert (plain.id, plain.name, plain.description, plain.tags, plain.priority) == (
        "base",
        "base",
        None,
        [],
        0,
    )


@pytest.mark.parametrize("spelling", ["QUÉBEC", "que\u0301bec ", "Quebec"])
def test_names_ignore_case_spaces_and_how_accents_are_encoded(profiles, spelling):
    assert profiles.resolve(spelling).profile.slug == "quebec"


def test_ids_may_be_uuids_and_integers(profiles):
    assert profiles.resolve(user=uuid.UUID(USER_ID)).reason == "user-default"
    assert profiles.resolve(company=uuid.UUID(ACME_ID)).record["company"] == "acme"
    assert profiles.resolve(company=42).record["company"] == "initech"


@pytest.mark.parametrize(
    ("now", "is_served"),
    [
        (date(2099, 1, 31), True),
        (datetime(2099, 1, 31, 23, 59, 59, 999999), True),
        (datetime(2099, 2, 1, tzinfo=UTC), False),
        (datetime(2099, 2, 1, tzinfo=timezone(timedelta(hours=1))), True),
        ("2099-01-31T23:30-01:00", False),
    ],
)
def test_a_date_lasts_through_its_day_in_utc(profiles, now, is_served):
    assert (profiles.resolve("january", now=now, fallback=True).reason == "explicit") is is_served
    assert (profiles.resolve(company="initech", now=now).reason == "company-default") is is_served
    assert ("january" in [profile.slug for profile in profiles.available(now=now)]) is is_served


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"profile": "euorpe"}, ProfileNotFound, "no profile 'euorpe'"),
        ({"profile": ""}, ProfileNotFound, "no profile ''"),
        ({"profile": "parent"}, ProfileNotFound, "no profile 'parent'"),
        ({"profile": "off"}, ProfileUnavailable, "switched off"),
        ({"profile": "january", "now": "2099-02-01"}, ProfileUnavailable, "expired at 2099-01-31"),
        ({"company": "globex", "fallback": True}, ProfileUnavailable, "'globex' is switched off"),
        ({"user": 1.5}, DataError, "user must be a string, an integer or a UUID, not float"),
        ({"company": True}, DataError, "company must be"),
        ({"profile": ["europe"]}, DataError, "the profile must be"),
        ({"data": "tone"}, DataError, "data must be a mapping"),
        ({"context": [1]}, DataError, "context must be a mapping"),
        ({"prefer": "caller"}, DataError, "prefer must be"),
        ({"now": "tomorrow"}, DataError, "ISO 8601"),
        ({"now": 5}, DataError, "ISO 8601"),
        ({"parent": "run-1"}, DataError, "parent must be a run"),
    ],
)
def test_errors(profiles, arguments, error, message):
    with pytest.raises(error, match=message) as caught:
        profiles.resolve(**arguments)
    assert isinstance(caught.value, ProfileError)


def test_available_is_by_priority_then_name(profiles):
    slugs = [profile.slug for profile in profiles.available(company="acme", now="2099-02-01")]
    assert slugs == ["europe", "base", "companies/acme/default", "quebec"]
    with pytest.raises(ProfileUnavailable):
        profiles.available(company="globex")


def test_what_a_picker_offers_resolves_to_itself(profiles):
    caller = {"user": USER_ID, "company": "acme"}
    offered = profiles.available(**caller)
    assert [profiles.resolve(profile.id, **caller).profile for profile in offered] == offered


def test_only_listed_companies(repo):
    profiles = load_agent(repo, {"base": {}}, {"companies": {"acme": {}}, "only_listed_companies": True})
    assert profiles.resolve(company="acme").reason == profiles.resolve().reason == "none"
    with pytest.raises(ProfileUnavailable, match="'other' is not listed"):
        profiles.resolve(company="other")


COMPANIES, USERS = [None, "acme", "acme2", "u-1"], [None, "u-1", "U-1", "acme"]
OWNED = st.dictionaries(
    st.tuples(st.sampled_from(COMPANIES), st.sampled_from(USERS)),
    st.tuples(st.sampled_from(["Sales", "sales", "Support"]), st.booleans()),
    min_size=2,
)


def outcome(profiles, *arguments, **caller):
    try:
        run = profiles.resolve(*arguments, **caller)
    except ProfileError as error:
        return repr(error)
    return run.reason, run.profile, run.data


@settings(max_examples=15)
@given(owned=OWNED, company=st.sampled_from(COMPANIES), user=st.sampled_from(USERS))
def test_other_scopes_profiles_might_as_well_not_exist(tmp_path_factory, owned, company, user):
    everyones, visible = {"spare": {}}, {"spare": {}}
    for number, ((owner, person), (name, is_default)) in enumerate(owned.items()):
        slug = f"companies/{owner}/p{number}" if owner else f"p{number}"
        everyones[slug] = {
            "id": f"id-{number}",
            "name": name,
            "default": is_default,
            "params": {"tone": slug},
        }
        everyones[slug] |= {"user": person} if person else {}
        if owner in (None, company) and person in (None, user):
            visible[slug] = everyones[slug]
    whole, alone = (
        load_agent(Repo(tmp_path_factory.mktemp("scopes")), files) for files in (everyones, visible)
    )
    caller = {"user": user, "company": company}
    assert {profile.slug for profile in whole.available(**caller)} == set(visible)
    for request in [None, "sales", "Support", *everyones, *(f"id-{number}" for number in range(len(owned)))]:
        for fallback in (False, True):
            expected = outcome(alone, request, fallback=fallback, **caller)
            assert outcome(whole, request, fallback=fallback, **caller) == expected


def test_the_narrowest_name_wins_even_where_the_wider_profile_has_it_as_its_slug(repo):
    names = {"support": "Support", "sales": "Revenue"}
    names |= {"companies/acme/a": "Support", "companies/acme/b": "Sales"}
    repo.write({f"profiles/a/{slug}.yaml": {"name": name} for slug, name in names.items()})
    profiles = repo.write({"schemas/a.schema.json": {}}).load("a")
    found = [
        profiles.resolve(asked, company="acme").profile.slug for asked in ("Support", "support", "Sales")
    ]
    assert found == ["companies/acme/a", "support", "sales"]
    assert profiles.resolve("Support").profile.slug == "support"
