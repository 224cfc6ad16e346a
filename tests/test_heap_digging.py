"""The flags that look at parts of a heap."""

import pytest
from support.command import attempt, jheft
from support.heaps import MAP, ORDER, ORDERS, heap, hoard, list_bytes, row_of, steps
from support.live import assert_refused, ready

ACCOUNT = "Hoards$Account"
QUESTIONS = [
    "",
    "--histogram",
    "--tree 9",
    f"--instances {ACCOUNT}",
    "--instances java.lang.String",
    "--paths java.lang.String",
    "--threads",
    "--loaders",
    "--waste",
]


@pytest.fixture
def dump(jvms):
    return hoard(jvms, "accounts waste plugins")


def fields(row):
    return {field["field"]: field for field in row["fields"]}


def accounts(dump, *conditions):
    flags = [word for condition in conditions for word in ("--where", condition)]
    return heap(dump, "--instances", ACCOUNT, "--values", *flags)["instances"]


def descendants(branches):
    return [it for branch in branches for it in [branch, *descendants(branch["children"])]]


def depth(branches):
    return max((1 + depth(branch["children"]) for branch in branches), default=0)


def test_the_histogram_alone_has_no_retention(dump):
    found = heap(dump, "--histogram", "-n", "1")
    assert "retainers" not in found
    assert row_of(found["histogram"], ACCOUNT) == {
        "class": ACCOUNT,
        "instances": 10,
        "shallowBytes": 320,
    }
    assert found["totals"]["bytes"] == sum(row["shallowBytes"] for row in found["histogram"])
    assert found["totals"]["objects"] == sum(row["instances"] for row in found["histogram"])


def test_the_tree_has_the_depth_asked_for_and_adds_up(jvms):
    dump = hoard(jvms, "map")
    assert depth(heap(dump, "--tree", "2")["tree"]) == 2
    tree = heap(dump, "--tree", "8", "-n", "0")["tree"]
    assert sum(it["retainedBytes"] for it in tree) == heap(dump)["totals"]["strongBytes"]
    [entries] = row_of(descendants(tree), "Hoards$Cache")["children"]
    assert entries["retainedBytes"] == MAP
    for it in descendants(tree):
        sizes = [child["retainedBytes"] for child in it["children"]]
        assert sizes == sorted(sizes, reverse=True)
        assert not sizes or it["retainedBytes"] == it["shallowBytes"] + sum(sizes)


def test_instances_come_largest_first(dump):
    found = heap(dump, "--instances", ACCOUNT, "-n", "3")
    assert found["count"] == 10
    # The account, its history, and its password's String and bytes.
    assert [it["retainedBytes"] for it in found["instances"]] == [
        32 + 1_000_016 + 24 + 40,
        32 + 900_016 + 24 + 24,
        32 + 800_016 + 24 + 24,
    ]


@pytest.mark.parametrize(
    ("conditions", "numbers"),
    [
        (["number=4"], [4]),
        (["number>=8"], [9, 8]),
        (["number<10", "number>7"], [9, 8]),
        (["plan=PAID", "number!=1"], [2, 0]),
        (["password=sesame-5"], [5]),
        (["password=sesame-9-线"], [9]),
        (["sponsor=null"], [0]),
        (["number=77"], []),
    ],
)
def test_instances_are_filtered_by_field(dump, conditions, numbers):
    assert [int(fields(it)["number"]["value"]) for it in accounts(dump, *conditions)] == numbers


def test_an_object_has_its_references_in_both_directions(dump):
    [sponsor], others = accounts(dump, "number=0"), accounts(dump, "number>0")
    found = heap(dump, "--object", sponsor["address"])
    assert fields(found)["password"]["text"] == "sesame-0"
    assert fields(found)["history"]["class"] == "byte[]"
    assert {fields(it)["sponsor"]["value"] for it in others} == {sponsor["address"]}
    assert found["referrerCount"] == 10
    referrers = {(it["value"], it["field"]) for it in found["referrers"] if it["class"] == ACCOUNT}
    assert referrers == {(it["address"], "sponsor") for it in others}


@pytest.mark.parametrize("jdk", [8, 25])
def test_a_string_that_is_asked_for_shows_its_text(jvms, jdk):
    dump = hoard(jvms, "accounts waste plugins", jdk=jdk)
    address = fields(accounts(dump)[0])["password"]["value"]
    assert heap(dump, "--object", address)["text"] == "sesame-9-线"
    assert "sesame-9-线" in jheft("heap", dump, "--object", address).stdout


def test_paths_to_an_object_and_to_a_class(dump):
    [path] = heap(dump, "--paths", accounts(dump)[0]["address"])["paths"]
    assert steps(path)[-3:] == ["static Hoards$First.kept", f"{ACCOUNT}[].[9]", ACCOUNT]
    [path] = heap(dump, "--paths", ACCOUNT)["paths"]
    assert (path["share"], steps(path)[-2]) == (1, f"{ACCOUNT}[].[element]")


def test_a_path_folds_the_inside_of_a_map(jvms):
    path = heap(hoard(jvms, "map"), "--paths", "Hoards$Order")["paths"][0]
    assert steps(path)[-3:] == ["Hoards$Cache.entries", "java.util.HashMap.[value]", "Hoards$Order"]


@pytest.mark.parametrize("jdk", [8, 25])
def test_threads_have_stacks_and_retain_their_locals(jvms, jdk):
    threads = heap(hoard(jvms, "list local drop", jdk=jdk), "--threads")["threads"]
    assert threads[0]["name"] == "hoarder"
    assert list_bytes() < threads[0]["retainedBytes"] < list_bytes() + 2000
    assert any(frame.startswith("Hoards.hold:") for frame in threads[0]["stack"])
    assert {"main", "Finalizer"} < {thread["name"] for thread in threads}
    assert not any(thread["threwOutOfMemory"] for thread in threads)


@pytest.mark.parametrize("jdk", [8, 25])
def test_the_thread_that_ran_out_of_memory_comes_first(jvms, tmp_path, jdk):
    dump = tmp_path / "heap.hprof"
    options = ["-XX:+HeapDumpOnOutOfMemoryError", f"-XX:HeapDumpPath={dump}"]
    with ready(*jvms.command(jdk, "Hoards", *options)) as jvm:
        for way in ["list", "local", "drop", "exhaust"]:
            jvm.ask(way)
    threads = heap(dump, "--threads")["threads"][:2]
    found = [(thread["name"], thread["threwOutOfMemory"]) for thread in threads]
    assert found == [("glutton", True), ("hoarder", False)]


def test_loaders_and_the_classes_that_several_have_loaded(dump):
    found = heap(dump, "--loaders")
    assert found["duplicateClasses"] == [{"class": "Hoards$Plugin", "loaders": 3}]
    plugins = [it for it in found["loaders"] if it["class"] == "java.net.URLClassLoader"]
    assert [(it["classes"], it["instances"]) for it in plugins] == [(1, 1)] * 3
    assert all(1_000_032 < it["retainedBytes"] < 1_020_000 for it in plugins)


def test_waste(dump):
    found = heap(dump, "--waste", "--values")
    string, zeros, sevens = found["duplicateStrings"][0], *found["duplicateArrays"][:2]
    # The literal in Hoards.java is one more copy.
    assert (string["text"], string["copies"]) == ("sesame-repeated!", 1001)
    assert string["wastedBytes"] == 1000 * (24 + 32)
    # Three plugins and the largest account have a million zeros each.
    assert (zeros["class"], zeros["copies"], zeros["wastedBytes"]) == ("byte[]", 4, 3 * 1_000_016)
    assert (sevens["class"], sevens["copies"], sevens["wastedBytes"]) == ("long[]", 1000, 999 * 416)
    # The JDK has a few of its own.
    for kind, name, each in [
        ("emptyCollections", "java.util.LinkedList", 32),
        ("sparseCollections", "java.util.ArrayList", 99 * 4),
        ("boxedValues", "java.lang.Double", 24),
    ]:
        row = row_of(found[kind], name)
        assert 1000 <= row["instances"] < 1010
        assert row["wastedBytes"] == pytest.approx(1000 * each, rel=0.01)


def test_the_difference_between_two_dumps(jvms):
    before, after = hoard(jvms, "map"), hoard(jvms, "map map")
    found = heap(after, "--diff", before)
    [orders] = [it for it in found["classes"] if it["name"] == "Hoards$Order"]
    assert (orders["beforeInstances"], orders["afterInstances"]) == (ORDERS, 2 * ORDERS)
    cache = found["retainers"][0]
    assert "Hoards$Cache.entries" in cache["name"]
    assert (cache["beforeBytes"], cache["afterBytes"]) == (MAP, 2 * MAP - 48 - 16)
    assert found["afterBytes"] - found["beforeBytes"] > ORDERS * ORDER
    assert "Hoards$Cache.entries" in jheft("heap", after, "--diff", before).stdout


def test_a_dump_does_not_differ_from_itself(dump):
    found = heap(dump, "--diff", dump)
    assert (found["classes"], found["retainers"]) == ([], [])


@pytest.mark.parametrize("question", QUESTIONS)
@pytest.mark.parametrize("form", [[], ["--json"]])
def test_the_text_of_strings_is_absent_unless_asked_for(dump, question, form):
    outcome = jheft("heap", dump, *question.split(), *form, "-n", "0")
    assert outcome.stdout
    assert "sesame" not in outcome.stdout + outcome.stderr


@pytest.mark.parametrize("question", [f"--instances {ACCOUNT}", "--waste"])
def test_values_shows_the_text_of_strings(dump, question):
    assert "sesame" in jheft("heap", dump, *question.split(), "--values").stdout


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--instances Hoards$Acount", ["Hoards$Acount", ACCOUNT]),
        (f"--instances {ACCOUNT} --where numbr=1", ["numbr", "number"]),
        ("--object 0x1", ["0x1"]),
        ("--object nowhere", ["nowhere"]),
        ("--paths 0xffffffffffffffff", ["0xffffffffffffffff"]),
        ("--where number=1", ["--instances"]),
        ("--threads --waste", ["--threads", "--waste"]),
    ],
)
def test_a_wrong_question_is_refused(dump, flags, words):
    assert_refused(attempt("heap", dump, *flags.split()), *words)
