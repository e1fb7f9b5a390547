import base64
import hmac
import json
import time

import jwt
import pytest
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

from fast_memory.errors import ConfigurationError
from tests.deploy.servers import Issuer
from tests.promises.residue import process_holds


@pytest.fixture
def issuer(api):
    with Issuer() as server:
        api.configure(FAST_MEMORY_OIDC_ISSUER=server.name, FAST_MEMORY_OIDC_AUDIENCE=Issuer.AUDIENCE)
        api.remember("Plays the cello")
        api.remember("Plays the oboe", user_id="ben")
        yield server


def memories(api, token, **query):
    return api.request("GET", "/v1/memories", bearer=token, **query)


def signed_with_the_public_key(issuer):
    def encoded(data):
        return base64.urlsafe_b64encode(data).rstrip(b"=")

    public = issuer.KEYS[0].public_key().public_bytes(Encoding.PEM, PublicFormat.SubjectPublicKeyInfo)
    text = b".".join(encoded(json.dumps(part).encode()) for part in ({"alg": "HS256", "kid": "0"}, issuer.claims()))
    return (text + b"." + encoded(hmac.digest(public, text, "sha256"))).decode()


@pytest.mark.parametrize(
    "claims",
    [
        pytest.param({}, id="one audience"),
        pytest.param({"aud": ["https://elsewhere.example/userinfo", Issuer.AUDIENCE]}, id="Auth0's list"),
        pytest.param({"aud": None, "token_use": "access", "client_id": Issuer.AUDIENCE}, id="Cognito's access token"),
    ],
)
def test_a_token_acts_for_its_subject(api, issuer, claims):
    reply = memories(api, issuer.token(**claims))
    assert [memory["content"] for memory in reply.body["memories"]] == ["Plays the cello"]


def test_the_setting_may_leave_out_the_issuers_last_slash(api, issuer):
    api.configure(FAST_MEMORY_OIDC_ISSUER=issuer.name.rstrip("/"))
    assert memories(api, issuer.token()).status == 200


REFUSED = {
    "expired": lambda issuer: issuer.token(exp=int(time.time()) - 60),
    "no expiry": lambda issuer: issuer.token(exp=None),
    "not yet valid": lambda issuer: issuer.token(nbf=int(time.time()) + 600),
    "unsigned": lambda issuer: jwt.encode(issuer.claims(), None, "none", {"kid": "0"}),
    "signed with the public key": signed_with_the_public_key,
    "signed by another": lambda issuer: issuer.token(key=1, kid="0"),
    "unknown key": lambda issuer: issuer.token(key=1),
    "another issuer": lambda issuer: issuer.token(iss="https://elsewhere.example/"),
    "another audience": lambda issuer: issuer.token(aud="billing"),
    "a longer audience": lambda issuer: issuer.token(aud=f"not-{Issuer.AUDIENCE}"),
    "no audience": lambda issuer: issuer.token(aud=None),
    "another Cognito client": lambda issuer: issuer.token(aud=None, token_use="access", client_id="billing"),
    "our client, another API": lambda i: i.token(aud="billing", token_use="access", client_id=Issuer.AUDIENCE),
    "no subject": lambda issuer: issuer.token(sub=None),
    "empty subject": lambda issuer: issuer.token(sub=""),
    "not a token": lambda issuer: "a.b.c",
}


@pytest.mark.parametrize("kind", REFUSED)
def test_a_bad_token_is_refused(api, issuer, kind):
    assert memories(api, REFUSED[kind](issuer), user_id="ana").status == 401


def test_a_token_reaches_no_other_user(api, issuer):
    token = issuer.token()
    assert memories(api, token, user_id="ben").status == 403
    assert api.request("POST", "/v1/forget", {"user_id": "ben", "all": True}, bearer=token).status == 403
    assert api.request("GET", "/v1/admin/users", bearer=token).status == 403
    assert api.contents(user_id="ben") == ["Plays the oboe"]


def test_keys_are_fetched_once_however_many_tokens_are_good_or_bad(api, issuer):
    statuses = [memories(api, issuer.token(kid=kid)).status for kid in ("0", "x", "y", "z", "0")]
    assert statuses == [200, 401, 401, 401, 200]
    assert issuer.requests == 2  # the discovery document, and the keys


def test_the_issuer_can_replace_its_key(api, clock, issuer):
    assert memories(api, issuer.token()).status == 200
    issuer.published = [1]
    clock.shift(6)
    assert memories(api, issuer.token(key=1)).status == 200
    assert memories(api, issuer.token(key=0)).status == 401


def test_known_keys_serve_for_an_hour_while_the_issuer_is_down(api, clock, issuer):
    assert memories(api, issuer.token()).status == 200
    issuer.is_up = False
    clock.shift(600)
    assert memories(api, issuer.token()).status == 200
    clock.shift(3_600)
    assert memories(api, issuer.token()).status == 503
    assert api.contents() == ["Plays the cello"]  # the service key needs no issuer


def test_the_issuers_failure_is_kept_without_the_request_that_met_it(api, issuer):
    issuer.is_up = False
    for _ in range(2):
        assert memories(api, issuer.token(), key="marzipanery").status == 503
    assert memories(api, "wrong").status == 401  # takes the place of the last event
    assert not process_holds("marzipanery")


def test_without_an_issuer_no_token_is_accepted(api, issuer):
    api.configure(FAST_MEMORY_OIDC_ISSUER=None, FAST_MEMORY_OIDC_AUDIENCE=None)
    assert memories(api, issuer.token()).status == 401


def test_an_issuer_without_an_audience_stops_start_up(api, issuer):
    with pytest.raises(ConfigurationError, match="FAST_MEMORY_OIDC_AUDIENCE"):
        api.configure(FAST_MEMORY_OIDC_AUDIENCE=None)
