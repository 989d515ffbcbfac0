"""Schemathesis: no request that the description suggests, valid or not, gets a 5xx."""

import os

import schemathesis
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from schemathesis.specs.openapi.checks import response_schema_conformance

EXAMPLES = int(os.environ.get("SEGUE_FUZZ_EXAMPLES", 6))
# Random ids name nothing, so half the requests are given real ones, and reach the deeper code.
REAL = {
    "id": "fm",
    "station_id": "fm",
    "pick": 2,
    "track_id": "t0-0",
    "from": "t1-1",
    "to": "t2-2",
    "start": ["t3-3"],
    "near": ["t4-4"],
    "track_ids": ["t5-5"],
    "artists": ["Band 6"],
    "allow": {"genre": ["Rock"]},
    "exclude": {},
    "taste": None,
    "model": "blend",
}


def test_no_request_gets_a_server_error(sign_in):
    owner = sign_in("owner")
    schema = schemathesis.openapi.from_url(f"{owner.origin}/openapi.json", headers=owner.headers)
    operations = [result.ok() for result in schema.get_all_operations()]
    assert len(operations) > 30
    owner.put("/stations/fm")
    owner.post("/stations/fm/next?n=5")
    # Deleting comes last, so that the station is there for the rest.
    # One would scan whichever folder is named, and the other would call a service.
    operations = [o for o in operations if not o.path.endswith(("/imports/folder", "/related"))]
    for operation in sorted(operations, key=lambda o: (o.method.upper() == "DELETE", -len(o.path))):
        fuzz(operation, owner)


def fuzz(operation, client):
    modes = [operation.as_strategy(generation_mode=mode) for mode in schemathesis.GenerationMode]
    # Each of these starts a fit.
    examples = 1 if operation.path.endswith(("/refit", "/demo")) else EXAMPLES

    checks = [schemathesis.checks.not_a_server_error]
    if not operation.path.startswith("/1/"):  # Those refuse in the form that scrobblers expect.
        checks.append(response_schema_conformance)

    @settings(max_examples=examples, phases=[Phase.generate])
    @given(st.one_of(modes), st.booleans())
    def send(case, realistic):
        for part in (case.path_parameters, case.query, case.body):
            if isinstance(part, dict):
                keys = REAL.keys() if realistic else {"model"}
                part.update({key: REAL[key] for key in keys & part.keys()})
        case.call_and_validate(
            headers={"Authorization": client.headers["Authorization"]}, checks=checks
        )

    send()
