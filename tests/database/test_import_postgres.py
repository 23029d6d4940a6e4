"""The query in the docs, against the two tables in a real database."""

import re

import psycopg

from helpers.postgres import postgres_server
from helpers.records import imported
from helpers.repository import PROJECT

COMPANY = "6F9619FF-8B86-D011-B42D-00C04FC964FF"
TABLES = f"""
CREATE TABLE AIAgentProfile (
  ID uuid DEFAULT gen_random_uuid(), AgentID uuid DEFAULT '{COMPANY}', Name char(100), Description text,
  IsActive bit DEFAULT '1', IsDefault boolean DEFAULT false, Priority int DEFAULT 0, CompanyID uuid,
  UserID uuid, Tags jsonb, ExpirationDate timestamptz, __mj_CreatedAt timestamp DEFAULT now(),
  __mj_UpdatedAt timestamp DEFAULT now(), __mj_DeletedAt timestamp);
CREATE TABLE AIAgentProfileParam (
  ID uuid DEFAULT gen_random_uuid(), ProfileID uuid, Name text, Value text, Type text,
  IsEncrypted bit DEFAULT '0', Description text, ValidationRule text, Source text DEFAULT 'manual',
  SourceMetadata text, __mj_CreatedAt timestamp DEFAULT now(), __mj_UpdatedAt timestamp DEFAULT now());
INSERT INTO AIAgentProfile (Name, IsDefault, CompanyID, Tags, ExpirationDate, __mj_DeletedAt) VALUES
  ('Zürich', true, '{COMPANY}', '["ch"]', '2999-01-31 09:00+02', NULL),
  ('Gone', true, '{COMPANY}', NULL, NULL, now());
INSERT INTO AIAgentProfileParam (ProfileID, Name, Value, Type)
  SELECT ID, n, v, t FROM AIAgentProfile,
  (VALUES ('rate', '7.70', 'number'), ('zip', '08001', 'string'), ('note', NULL, 'string')) AS r (n, v, t);
"""


def test_an_export_from_postgresql(repo):
    query = re.search(r"```sql\n(.*?)```", (PROJECT / "docs/import-and-export.md").read_text("utf-8"), re.S)[
        1
    ]
    with postgres_server() as address, psycopg.connect(address) as connection:
        connection.execute(TABLES)
        (text,) = connection.execute(f"SELECT ({query})::text").fetchone()
    assert imported(repo, text)["deleted_rows"]["profiles"] == 1
    run = repo.load("bot").resolve(company=COMPANY)
    assert (run.profile.name, run.data) == ("Zürich", {"rate": 7.7, "zip": "08001", "note": None})
