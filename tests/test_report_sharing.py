"""A report is fit to attach to a ticket: it holds no secret, and names in it stay text."""

import time

import pytest
from support.command import jheft
from support.faults import report
from support.lab import recorder
from support.pages import Page, markdown_page
from support.tools import SHOP

FORMATS = ["text", "markdown", "html", "json"]
SECRETS = {
    "environment, heap and exceptions": "plum7tiger",
    "plain environment": "mango4walrus",
    "property": "kiwi9heron",
    "URL in a property": "lime3otter",
    "agent option": "fig5badger",
    "argument with =": "pear2lynx",
    "next argument": "date8moose",
    "URL in an argument": "yuzu6crane",
    "query in an argument": "sloe1bison",
}
HOSTILE_NAMES = [
    "</script><script>alert(1)</script>",
    "<!--<script>",
    "<img src=x onerror=alert(1)>",
    "`<b>out of the code span</b>`",
    "```<hr>",
    "[link](x) ![image](x)",
    "*em* _em_ ~~gone~~ &lt;",
    "a | b \\| c \\",
    "__REPORT_DATA__",
]


@pytest.fixture(scope="module", params=[11, 25])
def vault(lab, request):
    """A recording with every event that can hold a secret, and dumps of the same JVM."""
    heap, plain, setting, url, agent, joined, following, address, query = SECRETS.values()
    recording = lab.new_file("vault.jfr")
    options = [
        f"-Ddb.password={setting}",
        f"-Ddb.url=jdbc:postgresql://app:{url}@localhost/orders",
        # Unwise and repeated flags, so that the rules that quote the command line speak.
        f"-Dagent.options=port=1,apiKey={agent}",
        f"-Ddb.password={setting}again",
        "-Xverify:none",
        "-XX:TieredStopAtLevel=1",
        "-Xmn8m",
        recorder(recording),
    ]
    program = (
        f"Vault --token={joined} --password {following} "
        f"https://app:{address}@localhost/ https://localhost/?access_token={query}"
    )
    environment = {"VAULT_SECRET": heap, "COLOUR": plain}
    with lab.running(request.param, program, *options, env=environment) as jvm:
        time.sleep(2)
        dumps = [lab.dump("threads", jvm, "--count", "1"), lab.dump("heap", jvm)]
    return [recording, *dumps]


def test_the_secrets_are_in_the_evidence(vault):
    recording, _, heap = (file.read_bytes() for file in vault)
    assert [place for place, secret in SECRETS.items() if secret.encode() not in recording] == []
    assert heap.count(SECRETS["environment, heap and exceptions"].encode()) > 1000


@pytest.mark.parametrize("form", FORMATS)
def test_no_secret_is_in_a_report(vault, form):
    outcome = jheft("report", *vault, "--format", form)
    assert "Vault" in outcome.stdout
    output = outcome.stdout + outcome.stderr
    assert [place for place, secret in SECRETS.items() if secret in output] == []


@pytest.mark.parametrize("form", FORMATS)
def test_no_secret_is_in_a_comparison(vault, form):
    outcome = jheft("compare", "--before", SHOP, "--after", vault[0], "--format", form)
    output = outcome.stdout + outcome.stderr
    assert [place for place, secret in SECRETS.items() if secret in output] == []


def deadlock_of(folder, name):
    """A thread dump in which a thread and its lock's class both have this name."""
    threads = [(name, name, "Other", 1, 2), ("other", "Other", name, 2, 1)]
    text = "Full thread dump OpenJDK 64-Bit Server VM (21 mixed mode):\n\n"
    for thread, held, wanted, mine, theirs in threads:
        text += (
            f'"{thread}" #{mine} prio=5 os_prio=0 tid={mine:#018x} nid={mine:#x} waiting [0x0]\n'
            "   java.lang.Thread.State: BLOCKED (on object monitor)\n"
            "\tat app.Door.open(Door.java:9)\n"
            f"\t- waiting to lock <{theirs:#018x}> (a {wanted})\n"
            f"\t- locked <{mine:#018x}> (a {held})\n\n"
        )
    file = folder / "threads.txt"
    file.write_text(text + "JNI global refs: 9, weak refs: 0\n")
    return file


def rendered(file, form):
    output = jheft("report", file, "--format", form).stdout
    return markdown_page(output) if form == "markdown" else Page(output)


@pytest.mark.parametrize("name", HOSTILE_NAMES)
def test_a_hostile_name_stays_text_in_markdown(tmp_path, name):
    harmless = rendered(deadlock_of(tmp_path, "plain"), "markdown")
    hostile = rendered(deadlock_of(tmp_path, name), "markdown")
    # A backtick in a name may end a code span early, which changes only the font.
    del hostile.tags["code"], harmless.tags["code"]
    assert hostile.tags == harmless.tags
    assert all(piece in hostile.text for piece in name.split("`"))


@pytest.mark.parametrize("name", HOSTILE_NAMES)
def test_a_hostile_name_stays_data_in_html(tmp_path, name):
    harmless = rendered(deadlock_of(tmp_path, "plain"), "html")
    file = deadlock_of(tmp_path, name)
    hostile = rendered(file, "html")
    assert hostile.tags == harmless.tags
    assert hostile.data["report"] == report(file)
    assert hostile.data["report"]["findings"][0]["rule"] == "deadlock"


@pytest.mark.parametrize("form", ["markdown", "html"])
def test_hostile_frames_and_file_names_stay_text(tmp_path, form):
    file = tmp_path / "<img src=x>*a*.jfr"
    # Names of the same length keep the recording whole.
    file.write_bytes(
        SHOP.read_bytes().replace(b"Spelling", b"<script>").replace(b"placeOrder", b"|<hr>[a]()")
    )
    hostile = rendered(file, form)
    assert hostile.tags == rendered(SHOP, form).tags
    assert "<script>.distance" in hostile.text + str(hostile.data)


def test_control_characters_do_not_reach_the_terminal(tmp_path):
    text = jheft("report", deadlock_of(tmp_path, "esc\x1b[2J\x07\x9b")).stdout
    assert "esc" in text
    assert set(text).isdisjoint("\x1b\x07\x9b")
