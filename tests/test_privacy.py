"""What is sent, checked on the requests themselves."""

import json
import stat
from pathlib import Path

import pytest

import scbu
from scbu.agents.backends import http
from scbu.agents.panels import choose_panel
from scbu.errors import ScbuError
from scbu.prompts.privacy import without_dates_or_files, without_name
from tests.conftest import TYPICAL, assess, like, write_visit
from tests.support.scripted import Reply, says

ABOUT = "child: {name: Zoë Fictional}\ncontext: ZOË hears two languages; born 3 March 2025, see zoe.mp4."


def sent(server):
    return json.dumps([request.body for request in server.requests], ensure_ascii=False).lower()


def test_a_model_on_this_machine_gets_the_context_without_name_date_or_file(server):
    assess(like(TYPICAL, ABOUT), "--model", server.member("a", says("TD")))
    assert "[child] hears two languages; born [date], see [file]." in sent(server)
    assert "zoë" not in (sent(server) + "".join(file.read_text() for file in Path("out").iterdir())).lower()


def test_one_remote_member_keeps_the_context_from_everyone(server, monkeypatch):
    monkeypatch.setattr(http, "_is_loopback", lambda host: host == "127.0.0.1")
    remote = server.member("b", says("TD")).replace("127.0.0.1", "localhost")
    scbu.assess(like(TYPICAL, ABOUT), server.member("a", says("TD")), decider=remote)
    assert len(server.requests) == 2 and "languages" not in sent(server)


def test_no_cell_of_a_users_table_reaches_a_model(server):
    rows = ["0,9,secret,trial,P7,secret,secret", "1,2,secret,prompt,secret", "2,3,child,point,secret,secret,secret"]
    rows += ["3,4,secret,look,toy", "4,5,child,secret,toy", "5,6,child,look,secret", "6,7,child,emotion,,,secret"]
    scbu.assess(
        write_visit([*rows, "7,8,child,point,flower", "20,21,child,secret,", "30,40,doctor,trial,P2"]),
        server.member("a", says("TD")),
    )
    assert "pointed at the flower" in sent(server) and "secret" not in sent(server)


@pytest.mark.parametrize("provider", ["openai", "anthropic", "vllm"])
def test_a_key_goes_to_its_own_address_only(server, monkeypatch, provider):
    for prefix in ("OPENAI", "ANTHROPIC", "VLLM"):
        monkeypatch.setenv(f"{prefix}_API_KEY", f"secret-{prefix.lower()}")
        monkeypatch.setenv(f"{prefix}_CUSTOM_HEADERS", "X-Gateway: secret-gateway")
    monkeypatch.setenv("OPENAI_ORG_ID", "secret-org")
    spec = server.member("a", says("TD"), provider=provider)
    scbu.assess(TYPICAL, spec)
    assert "secret" not in str(server.requests[0].headers)

    monkeypatch.setenv("LAB_KEY", "lab-key")
    Path("panel.yaml").write_text(f"members: [{{model: '{spec}', key_env: LAB_KEY, name: Lab}}]")
    scbu.assess(TYPICAL, panel="panel.yaml")
    assert server.requests[1].headers["authorization"] == "Bearer lab-key"

    monkeypatch.setenv(f"{provider.upper()}_BASE_URL", f"{server.url}/v1")
    scbu.assess(TYPICAL, f"{provider}:a")
    assert f"secret-{provider}" in str(server.requests[2].headers)


def test_a_key_that_a_server_echoes_is_not_repeated(server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "secret-key")
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    server.member("a", Reply("secret-key is wrong", status=401))
    with pytest.raises(ScbuError, match=r"\[key\] is wrong"):
        scbu.assess(TYPICAL, "openai:a")


@pytest.mark.parametrize("provider", ["openai", "anthropic"])
def test_neither_a_redirect_nor_a_proxy_diverts_a_request(server, monkeypatch, provider):
    monkeypatch.setenv("HTTP_PROXY", server.url)
    with pytest.raises(ScbuError, match="answered 307"):
        scbu.assess(TYPICAL, server.member("a", Reply(status=307), provider=provider))
    assert [request.path[:4] for request in server.requests] == ["/v1/"]


def test_tracing_in_the_environment_uploads_nothing(server, monkeypatch):
    for name, value in {"TRACING": "true", "ENDPOINT": server.url, "API_KEY": "x"}.items():
        monkeypatch.setenv(f"LANGSMITH_{name}", value)
    assess(TYPICAL, "--model", server.member("a", says("TD")))
    assert [(request.path, request.body["store"]) for request in server.requests] == [("/v1/chat/completions", False)]


def test_a_key_in_the_environment_selects_no_model(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "x")
    assert {member.provider for member in choose_panel([], None, None, None, None).members} == {"local"}


def test_results_and_cached_replies_are_the_owners_alone(server):
    assess(TYPICAL, "--model", server.member("a", says("TD")))
    files = [*Path("out").iterdir(), *Path("cache/replies").iterdir()]
    assert [stat.S_IMODE(file.stat().st_mode) for file in files] == [0o600] * 4


@pytest.mark.parametrize(
    ("text", "name", "left"),
    [
        ("Sam's same SAM_1 sam", "Sam", "[child]'s same [child]_1 [child]"),
        ("Mary-Jo, or Jo", "Mary-Jo", "[child]-[child], or [child]"),
        ("Zoe, ZOË and Zoe\u0308 at the café", "Zoë", "[child], [child] and [child] at the café"),
        ("SamLee", "Sam Lee", "[child]"),
        ("小明不看人", "小明", "[child]不看人"),
    ],
)
def test_names_are_removed(text, name, left):
    assert without_name(text, name) == left


@pytest.mark.parametrize(
    "date", ["2025-03-04", "4/3/25", "04.03.2025", "March 4th, 2025", "4 Mar", "03Jan2023", "Jan-05-23", "May 2025"]
)
def test_dates_are_removed(date):
    assert without_dates_or_files(f"Seen {date}; may say 20 words.") == "Seen [date]; may say 20 words."


@pytest.mark.parametrize("file", ["cam_0305.m4v", "home.MTS", "C:\\visits\\a.wmv"])
def test_file_names_are_removed(file):
    assert without_dates_or_files(f"See {file}, e.g. at 2.5 s.") == "See [file], e.g. at 2.5 s."


def test_the_name_in_a_code_reaches_no_result():
    rows = ["0,9,doctor,trial,P7", "1,2,child,point,Sam", "2,3,child,Sam waves,,Sam,Sam", "3,4,child,look,flower"]
    result = scbu.assess(write_visit(rows, "child: {name: Sam}", "Sam"), "rubric")
    assert "waves" in result.model_dump_json() and "sam" not in result.model_dump_json().lower()
