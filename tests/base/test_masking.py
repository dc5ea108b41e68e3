import json
import threading
from urllib.parse import quote, quote_plus

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from manager.base.launch import Launch
from manager.base.masking import MASK, Masker, is_secret_name, literal_secret, mask_args, mask_named, mask_url
from manager.base.splice import SLICE

TOKEN = "ghp_Zq81xKv0mT"


def hidden(text):
    """In the tables, «this» is a secret."""
    return "".join(MASK if index % 2 else part for index, part in enumerate(split(text)))


def shown(text):
    return "".join(split(text))


def split(text):
    return text.replace("»", "«").split("«")


def knowing(**secrets):
    masker = Masker()
    for name, value in secrets.items():
        masker.add(name, value)
    return masker


SECRET_NAMES = """
API_KEY apiKey APIKey x-api-key APIKEY --password --key KEY Authorization Proxy-Authorization Cookie
GITHUB_PERSONAL_ACCESS_TOKEN GITHUB_PAT AWS_SECRET_ACCESS_KEY PGPASSWORD MYSQL_PWD DB_PASS client_secret
token access_token id_token STRIPE_KEY SECRET_KEY_BASE API_KEY_2 SLACK_BOT_TOKEN AUTH_HEADER BASIC_AUTH
X-Auth-Token Ocp-Apim-Subscription-Key PIN_SECRET privateKey SLACK_WEBHOOK_URL SUPABASE_SERVICE_ROLE_KEY
"""
OTHER_NAMES = """
GIT_AUTHOR_NAME max_tokens progressToken nextPageToken page_token keyword key keys sort_key issueKey s3_key
TOKEN_FILE PWD OLDPWD SSH_AUTH_SOCK XAUTHORITY AUTH_TYPE token_url PUBLIC_KEY passthrough compass PATH
--no-auth --password-stdin --api-key-file tokenizer secret_name MAX_TOKEN keyCode key_points
"""


@pytest.mark.parametrize("name", SECRET_NAMES.split())
def test_names_that_say_secret(name):
    assert is_secret_name(name)


@pytest.mark.parametrize("name", ["", *OTHER_NAMES.split()])
def test_names_that_do_not(name):
    assert not is_secret_name(name)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("API_KEY", "«abc def»"),
        ("PIN_SECRET", "«1234»"),
        ("PASSWORD", "«pa$sword»"),
        ("PASSWORD", "«$ecret1»"),
        ("PASSWORD", "«$2b$10$Abcdef»"),
        ("PASSWORD", "«!!!»"),
        ("API_KEY", ""),
        ("API_KEY", "${input:key}"),
        ("API_KEY", "$MY_KEY"),
        ("API_KEY", "%MY_KEY%"),
        ("API_KEY", "{env:MY_KEY}"),
        ("API_KEY", "${{ secrets.MY_KEY }}"),
        ("API_KEY", "${USER}:${PASS}"),
        ("API_KEY", "${KEY:-«sk-123»}"),
        ("API_KEY", "«sk-123»${SUFFIX}"),
        ("Authorization", "Bearer «abc»"),
        ("Authorization", "Bearer ${env:TOKEN}"),
        ("X-Custom", "Bearer «abc.def-1»"),
        ("GIT_AUTHOR_NAME", "Ann"),
        ("DATABASE_URL", "postgres://ann:«p@ss/w#rd»@db:5432/app?by=a@b.c"),
        ("DATABASE_URL", "postgres://ann:${PW}@db/app"),
        ("DATABASE_URL", "redis://:«pw»@db"),
        ("DSN", "Server=db;Password=«a b&c»;User Id=sa"),
        ("DSN", "Driver={x};PWD={«a;b»};UID=sa"),
        ("DSN", "host=db password=«pw» user=ann"),
        ("HEADERS", '{"Authorization": "Bearer «ntn_1»", "Version": "2"}'),
        ("HEADERS", '{"apiKey": "${KEY}"}'),
    ],
)
def test_a_listing_hides_literal_secrets_only(name, value):
    assert mask_named(name, shown(value)) == hidden(value)
    assert literal_secret(name, shown(value)) == next(iter(split(value)[1:]), None)


@pytest.mark.parametrize(
    "args",
    [
        ["--token", "«a b»", "--port", "80"],
        ["--token=«a b»", "file"],
        ["--token", "--verbose"],
        ["--token", "${input:token}"],
        ["--token-file", "/run/token", "token", "list"],
        ["run", "-e", "API_KEY=«x»", "-e", "GITHUB_TOKEN", "image"],
        ["--env=API_KEY=«x»"],
        ["--header", "Authorization: Bearer «x»", "--header", "Accept: text/plain"],
        ["--header", "X-API-Key:«x»", "--header=Cookie: «a=1; b=2»"],
        ["--header", "Authorization:${AUTH_HEADER}"],
        ["mongodb+srv://ann:«pw»@cluster/db"],
        ["--config", '{"apiKey":"«x»","region":"eu"}'],
        ["-c", "API_KEY=«x» serve --password '«a b»' --header 'X-Token: «y»' --port 80"],
        ["git+ssh://git@example.com:org/repo@v1", "@scope/name@1"],
    ],
)
def test_arguments(args):
    assert mask_args([shown(arg) for arg in args]) == [hidden(arg) for arg in args]


@pytest.mark.parametrize(
    "url",
    [
        "https://ann:«pw»@example.com/mcp",
        "https://example.com/mcp?api_key=«x»&page_token=2&key=«y»#top",
        "https://example.com/mcp?token=${TOKEN}",
        "https://example.com:8080/@scope/name",
        "http://[::1]:80/@scope",
        "https://«ghp_0123456789abcdefghij»@example.com/repo",
    ],
)
def test_urls(url):
    assert mask_url(shown(url)) == hidden(url)


@pytest.mark.parametrize(
    "line",
    [
        "Authorization: Bearer «eyJhb.Gc-i_O/+=»",
        r'{"text":"Bearer «ab\/cd1»\nnext"}',
        "Send a Bearer token, or Bearer authentication.",
        r'{"header":"Bearer realm=\"x\""}',
        "could not reach postgres://ann:«pw»@db/app",
        r'{"url":"mysql:\/\/ann:«p\u00e9»@db\/app"}',
        r'{"text":"see http://host:80\nor mail ann@example.com"}',
        '{"dsn":"Server=db;Password=«a b»;Pwd=«c»"}',
        '["password=","other"]',
        "PWD=/home/ann",
    ],
)
def test_secrets_that_their_place_gives_away(line):
    assert Masker().mask(shown(line)) == hidden(line)


@pytest.mark.parametrize(
    "line",
    [
        '{"password":"«1234»","port":1234,"other":"1234"}',
        r'{"text":"{\n  \"password\": \"«1234»\"}"}',
        "{'password': '«1234»'}",
        "PIN_SECRET=«true» DEBUG=true",
        '["--password","«1234»"]',
        "KEY_SECRET=«/etc/ssl/a.pem» read /etc/ssl/a.pem",
        '{"properties":{"password":{"type":"string"}},"required":["password"]}',
    ],
)
def test_common_values_are_masked_under_their_own_name_only(line):
    masker = knowing(password="1234", PIN_SECRET="true", KEY_SECRET="/etc/ssl/a.pem")
    assert masker.mask(shown(line)) == hidden(line)


def test_a_masked_number_becomes_a_string():
    masker = knowing(password="1234", card="4111111111111111")
    line = '{"password":1234,"a":[-4111111111111111.5e3,1],"b":"no 4111111111111111"}'
    assert json.loads(masker.mask(line)) == {"password": MASK, "a": [MASK, 1], "b": f"no {MASK}"}


def test_a_launch_gives_up_all_its_secrets(monkeypatch):
    monkeypatch.setenv("INHERITED_TOKEN", "from-parent")
    monkeypatch.setenv("REMOVED_TOKEN", "not-passed")
    launch = Launch(
        args=("--api-key", "from-flag", "pg://ann:from%40url@db"),
        env={"API_KEY": "from-env", "REMOVED_TOKEN": None, "NAME": "not-secret"},
        headers={"Authorization": "Bearer from-header", "Cookie": "id=from-cookie; lang=en"},
        url="https://example.com?token=from-query",
        secrets={"pin": "from-input"},
    )
    line = (
        "«from-parent» «from-flag» «from@url» «from-env» «from-header» «from-cookie» «from-query» "
        "«from-input» not-passed not-secret en"
    )
    assert Masker.for_launch(launch).mask(shown(line)) == hidden(line)
    assert Masker.for_launch(Launch(transport="http")).mask("from-parent") == "from-parent"


def test_tool_arguments_are_learned_at_any_depth():
    masker = Masker()
    arguments = {
        "items": [{"apiKey": TOKEN, "key": "Enter+Shift"}],
        "auth": {"type": "oauth2-basic", "pin": 42},
        "passwords": ["a", "b"],
        "headers": [{"name": "X-Token", "value": "in-a-pair"}],
        "secret": True,
    }
    masker.learn(arguments)
    assert json.loads(masker.mask(json.dumps(arguments))) == {
        "items": [{"apiKey": MASK, "key": "Enter+Shift"}],
        "auth": {"type": "oauth2-basic", "pin": MASK},
        "passwords": [MASK, MASK],
        "headers": [{"name": "X-Token", "value": MASK}],
        "secret": True,
    }
    assert masker.secrets["apiKey"] == TOKEN


def test_each_line_of_a_long_secret_is_masked():
    key = "-----BEGIN KEY-----\nMIIEvQIBADANBg\nkqhkiG9w0BAQEF\n-----END KEY-----\n"
    masker = knowing(pem=key)
    assert masker.mask(key) == f"{MASK}\n" * 4
    assert masker.mask(json.dumps(key.strip())) == f'"{MASK}"'


def test_a_secret_that_is_json_is_masked_when_it_comes_back_as_structure():
    account = json.dumps({"private_key": TOKEN, "client": "a"})
    masked = knowing(account=account).mask(f'{{"result":{account}}}')
    assert TOKEN not in masked
    assert list(json.loads(masked)) == ["result"]


def test_overlapping_secrets_leave_no_tail():
    assert knowing(a="abcdef12", b="def12345").mask("<abcdef12345>") == f"<{MASK}>"


def test_clean_data_is_not_copied():
    data = b'{"a":"\xff text"}\n' * 100_000
    assert knowing(token=TOKEN, password="1").mask_bytes(data) is data


@pytest.mark.parametrize("secret", [f"«{TOKEN}»", "pg://a:«pw»@db", "Bearer «x1»", "pin=«12»", "«é/é/é/é»"])
def test_a_secret_is_found_across_the_edge_of_a_slice(secret):
    masker = knowing(token=TOKEN, pin="12", other="é/é/é/é")
    for shift in range(20):
        padding = " " * (SLICE - shift)
        assert masker.mask(padding + shown(secret)) == padding + hidden(secret)


def test_a_huge_json_line_stays_valid():
    text = 'say "hi"\\\n' * 4 * SLICE
    line = json.dumps({"a": text + "nested-1", "pin": 12, "b": "\nested-1"})
    assert json.loads(knowing(pin="12", word="nested-1").mask(line)) == {
        "a": text + MASK,
        "pin": MASK,
        "b": MASK,
    }


def test_masking_goes_on_while_another_thread_adds():
    masker = knowing(token=TOKEN)
    adder = threading.Thread(target=lambda: [masker.add("n", f"value-{n}") for n in range(3000)])
    adder.start()
    while adder.is_alive():
        assert masker.mask(TOKEN * 50) == MASK
    assert masker.mask("value-2999") == MASK


def escaped(text, ascii_only=True):
    return json.dumps(text, ensure_ascii=ascii_only)[1:-1]


ECHOES = [
    str,
    escaped,
    lambda text: escaped(text, ascii_only=False),
    lambda text: escaped(text).replace("/", "\\/"),
    lambda text: escaped(text, ascii_only=False).replace("&", "\\u0026").replace("<", "\\u003c"),
    lambda text: escaped(escaped(text)),
    lambda text: escaped(escaped(text, ascii_only=False)),
    quote,
    quote_plus,
]
AWKWARD = 'ab1"\\/n&<é😀 :,{}[]%+\t'
PIECES = st.sampled_from([*AWKWARD, "\n", "u00e9", "true", "Bearer ", "://", "@", "password=", "pin", "12"])
TEXTS = st.lists(PIECES, max_size=10).map("".join)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(-1e30, 1e30) | TEXTS,
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(TEXTS, inner, max_size=4),
    max_leaves=10,
)


@given(st.text(AWKWARD, max_size=12), st.sampled_from(ECHOES))
def test_every_echo_of_a_secret_is_masked_whole(middle, echo):
    secret = f"Qx7{middle}9zW"
    assert knowing(name=secret).mask(f"got {echo(secret)} back") == f"got {MASK} back"


@given(
    st.lists(VALUES, min_size=1, max_size=3),
    st.booleans(),
    st.lists(st.tuples(st.integers(0), st.integers(1, 12))),
)
@example([["\nabcdef"]], True, [(3, 7)])
def test_json_lines_stay_json_whatever_part_of_them_is_a_secret(values, ascii_only, cuts):
    batch = "\n".join(json.dumps({"pin": value}, ensure_ascii=ascii_only) for value in values)
    masker = Masker()
    masker.learn({"secret": values})
    for start, length in cuts:
        masker.add("pin", batch[start % len(batch) :][:length])
    lines = masker.mask(batch).split("\n")
    assert [type(json.loads(line)) for line in lines] == [dict] * len(values)


@given(TEXTS, TEXTS)
def test_any_text_keeps_its_lines(text, secret):
    text = f"{text}{secret}\n{text}"
    assert knowing(pin=secret).mask(text).count("\n") == text.count("\n")


@given(
    st.text("abc123-_.~!", min_size=1), st.sampled_from(["--token={}", "x://u:{}@h", "x://h?api_key={}&a=b"])
)
def test_a_listing_shows_nothing_of_a_literal_secret(secret, template):
    assert mask_args([template.format(secret)]) == [template.format(MASK)]
