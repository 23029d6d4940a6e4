import asyncio
import sqlite3
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial

import psycopg
import pytest
from psycopg.pq import TransactionStatus
from psycopg.rows import dict_row

from helpers.bundles import ACME_ID, MARKER, all_text_of, load_default
from helpers.postgres import postgres_server
from profile_loader import IntegrationError, IntegrationTable

COLUMNS = "CompanyID text, Integration text, APIKey text, ClientID text, Password text"
ROWS = f"""
    ('{ACME_ID}', 'HubSpot', '{MARKER}', 'acme-client', 'not for agents'),
    ('globex', 'HubSpot', 'globex-key', NULL, NULL),
    ('twice', 'HubSpot', '{MARKER}', NULL, NULL),
    ('twice', 'hubspot', 'second', NULL, NULL)
"""


class Database:
    def __init__(self, connect, paramstyle):
        self.connect, self.paramstyle = connect, paramstyle
        self.execute("DROP TABLE IF EXISTS CompanyIntegration")
        self.execute(f"CREATE TABLE CompanyIntegration ({COLUMNS})")
        self.execute(f"INSERT INTO CompanyIntegration VALUES {ROWS}")

    def execute(self, statement):
        with closing(self.connect()) as connection:
            connection.execute(statement)
            connection.commit()

    def table(self, **options):
        return IntegrationTable(self.connect, **{"paramstyle": self.paramstyle, **options})


@pytest.fixture(scope="module")
def postgres_address():
    with postgres_server() as address:
        yield address


@pytest.fixture
def postgres(postgres_address):
    return Database(partial(psycopg.connect, postgres_address), psycopg.paramstyle)


@pytest.fixture
def sqlite(tmp_path):
    return Database(partial(sqlite3.connect, tmp_path / "app.db"), sqlite3.paramstyle)


@pytest.fixture(params=["sqlite", "postgres"])
def database(request):
    return request.getfixturevalue(request.param)


def load_with(repo, table):
    sources = {
        "apiKey": {"integration": "HubSpot", "field": "APIKey"},
        "url": {"integration": "HubSpot", "field": "ClientID", "optional": True},
    }
    settings = {
        "companies": {"acme": {"id": ACME_ID}, "globex": {}},
        "external_integrations": {"HubSpot": {"public": ["ClientID"]}},
    }
    return load_default(repo, {"integrations": sources}, settings=settings, integrations=table)


def test_each_company_gets_its_own_row(repo, database):
    profiles = load_with(repo, database.table())
    for company in ("acme", ACME_ID, ACME_ID.lower()):
        run = profiles.resolve(company=company)
        assert (run.data, run.secret("apiKey")) == ({"url": "acme-client"}, MARKER)
    assert profiles.resolve(company="globex").with_secrets() == {"apiKey": "globex-key"}
    assert asyncio.run(profiles.resolve(company="globex").asecret("apiKey")) == "globex-key"
    with pytest.raises(IntegrationError, match="'initech' has none"):
        profiles.resolve(company="initech").secret("apiKey")


def test_a_column_of_folder_names(repo, sqlite):
    sqlite.execute(
        "INSERT INTO CompanyIntegration (CompanyID, Integration, APIKey) VALUES ('acme', 'HubSpot', 'k')"
    )
    assert load_with(repo, sqlite.table(company_key="name")).resolve(company=ACME_ID).secret("apiKey") == "k"


def test_two_rows_are_an_error_that_reaches_the_caller(repo, database):
    with pytest.raises(IntegrationError, match="has 2 rows for 'twice' and 'HubSpot'") as caught:
        load_with(repo, database.table()).resolve(company="twice")
    assert MARKER not in all_text_of(caught.value)


def test_a_changed_row_is_seen_at_once(database):
    table = database.table()
    assert table("globex", "HubSpot", "APIKey") == "globex-key"
    database.execute("UPDATE CompanyIntegration SET APIKey = 'rotated'")
    assert table("globex", "HubSpot", "APIKey") == "rotated"


def test_only_uuids_and_integration_names_ignore_case(database):
    table = database.table()
    assert table(ACME_ID.lower(), "HUBSPOT", "ClientID") == "acme-client"
    assert table("GLOBEX", "HubSpot", "APIKey") is None


@pytest.mark.parametrize(
    ("kind", "stored", "near"), [("text COLLATE NOCASE", "acme", "ACME"), ("int", "7", "07")]
)
def test_a_database_that_compares_loosely_gives_no_other_row(sqlite, kind, stored, near):
    sqlite.execute(f"CREATE TABLE Loose (CompanyID {kind}, Integration text, APIKey text)")
    sqlite.execute(f"INSERT INTO Loose VALUES ('{stored}', 'HubSpot', 'k')")
    table = sqlite.table(table="Loose")
    assert (table(stored, "HubSpot", "APIKey"), table(near, "HubSpot", "APIKey")) == ("k", None)


@pytest.mark.parametrize("text", ["o'brien", "x' OR '1'='1", "%", "%s", "?", ":p1"])
def test_values_stay_values(database, text):
    table = database.table()
    assert (table(text, "HubSpot", "APIKey"), table("globex", text, "APIKey")) == (None, None)


def test_only_listed_columns_can_be_read(sqlite):
    with pytest.raises(IntegrationError, match="'Password' is not among the `fields`"):
        sqlite.table()(ACME_ID, "HubSpot", "Password")
    assert sqlite.table(fields=["Password"])(ACME_ID, "HubSpot", "Password") == "not for agents"


@pytest.mark.parametrize("name", ["", "a b", 'a"', "a;", "1a", "a\n", "é"])
@pytest.mark.parametrize("option", ["table", "company_column", "integration_column", "fields"])
def test_odd_identifiers_are_refused(option, name):
    with pytest.raises(ValueError, match="cannot name a table or column"):
        IntegrationTable(print, paramstyle="qmark", **{option: [name] if option == "fields" else name})


def test_wrong_arguments_say_what_to_pass(sqlite):
    with closing(sqlite.connect()) as connection, pytest.raises(TypeError, match="function that opens"):
        IntegrationTable(connection, paramstyle="qmark")
    with pytest.raises(TypeError, match="list of column names"):
        sqlite.table(fields="APIKey")
    with pytest.raises(ValueError, match="one of qmark, numeric"):
        sqlite.table(paramstyle="dollar")
    with pytest.raises(ValueError, match="company_key"):
        sqlite.table(company_key="slug")


@pytest.mark.filterwarnings("ignore::DeprecationWarning")  # Python 3.12 takes :1 for a name.
@pytest.mark.parametrize(
    ("kind", "paramstyle"),
    [
        ("sqlite", "qmark"),
        ("sqlite", "numeric"),
        ("sqlite", "named"),
        ("postgres", "format"),
        ("postgres", "pyformat"),
    ],
)
def test_every_paramstyle(request, kind, paramstyle):
    table = request.getfixturevalue(kind).table(paramstyle=paramstyle)
    assert table("globex", "HubSpot", "APIKey") == "globex-key"


def test_a_missing_quoted_column_is_not_taken_for_text(sqlite):
    with pytest.raises(sqlite3.OperationalError, match="no such column"):
        sqlite.table(quoted=True)("globex", "HubSpot", "AccessToken")


def test_quoted_names_and_postgres_types(postgres):
    owner = uuid.UUID(ACME_ID)
    postgres.execute('CREATE SCHEMA "App"')
    postgres.execute(
        'CREATE TABLE "App"."T" ("CompanyID" uuid, "Integration" text, "N" numeric, "F" numeric, "D" date)'
    )
    postgres.execute(f"""INSERT INTO "App"."T" VALUES ('{owner}', 'HubSpot', 12, 0.5, '2027-01-31')""")
    fields = ["CompanyID", "N", "F", "D"]
    connect = partial(postgres.connect, row_factory=dict_row)
    table = IntegrationTable(connect, paramstyle="pyformat", table="App.T", quoted=True, fields=fields)
    values = [table(ACME_ID, "HubSpot", field) for field in fields]
    assert repr(values) == repr([str(owner), 12, 0.5, "2027-01-31"])


def test_threads_share_one_table(database):
    table = database.table()
    with ThreadPoolExecutor(8) as pool:
        keys = list(pool.map(lambda company: table(company, "HubSpot", "APIKey"), [ACME_ID, "globex"] * 16))
    assert keys == [MARKER, "globex-key"] * 16


def test_a_pooled_connection_goes_back_without_a_transaction(postgres, postgres_address):
    returns = []

    class Pooled(psycopg.Connection):
        def close(self):
            returns.append(self.info.transaction_status)

    connection = Pooled.connect(postgres_address)
    table = IntegrationTable(lambda: connection, paramstyle="pyformat")
    with pytest.raises(psycopg.errors.UndefinedColumn):
        table("globex", "HubSpot", "AccessToken")
    assert table("globex", "HubSpot", "APIKey") == "globex-key"
    psycopg.Connection.close(connection)
    assert returns == [TransactionStatus.IDLE] * 2
