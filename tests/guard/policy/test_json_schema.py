import json
import tomllib

from jsonschema import Draft7Validator

from guard.policy import PolicyError
from guard.policy.json_schema import json_schema
from guard.policy.proposal import proposed_policy
from guard.policy.schema import KEYS, checked_policy
from tests.project import CHECKOUT, FIXTURES

SHIPPED = json.loads((CHECKOUT / "writeguard.schema.json").read_text())
VALUES = """
    "deny" "ask" "warn" "allow" "check" "ci" "last" "~/a/" "/a/$B" true false 2 -1 [] ["ci"] ["../a/","/b"]
    [1] [["a"]] {}
    """.split()
NESTED_KEYS = """
    scopes.a scopes.a.allow scopes.a.keywords scopes.a.mode scopes."a/b".agents scopes."dé.b".context mcp.tool
    subagents.max_parallel subagents.most programs.a.writes programs.a.opaque programs.a.values programs.a.value alow
    """.split()


def loads(text):
    try:
        checked_policy(text.encode(), "policy")
    except PolicyError as error:
        return "bad pattern" in str(error)  # which a schema cannot know
    return True


def test_the_shipped_schema_is_current():
    """`writeguard validate --schema > writeguard.schema.json` renews it."""
    Draft7Validator.check_schema(SHIPPED)
    assert json_schema() == SHIPPED


def test_the_schema_and_the_loader_agree_on_every_key_with_every_kind_of_value():
    validator = Draft7Validator(SHIPPED)
    lines = [f"{key} = {value}" for key in (*KEYS, *NESTED_KEYS) for value in VALUES]
    texts = [line if line.startswith("allow") else f"allow = []\n{line}" for line in lines]
    assert [text for text in texts if validator.is_valid(tomllib.loads(text)) != loads(text)] == []


def test_written_policies_fit(shared):
    released = [path.read_text() for path in (FIXTURES / "released").rglob("*.toml")]
    assert released
    for text in (*released, proposed_policy(shared.root)):
        Draft7Validator(SHIPPED).validate(tomllib.loads(text))
