"""The JMH profiler, under real JMH on the benchmarks in examples/jmh."""

import json
import re

import pytest
from support.command import data, event_counts, flame, jheft, printed
from support.jmh import BARE_JRE, Jmh
from support.tools import jdk_output, tool

ALL_OUTPUTS = "output=text,collapsed,flamegraph,tree,jfr"


@pytest.fixture(scope="module")
def jmh(tmp_path_factory):
    return Jmh(tmp_path_factory.mktemp("jmh"))


@pytest.fixture(scope="module")
def phases(jmh):
    return jmh.run(ALL_OUTPUTS, "Phases -wf 1 -f 2")


@pytest.fixture(scope="module")
def on_bare_jre(jmh):
    # JMH 1.37's own -prof gc counts almost nothing on this JRE, so it is no oracle there.
    german = ("-Duser.language=de", "-Duser.country=DE")
    java = tool(BARE_JRE)
    return jmh.run("", "print -prof gc -r 1s", java=java, version="1.25", jvm_options=german)


def per_operation(run, name, unit):
    match = re.search(rf"([\d.]+) {unit}/op  {re.escape(name)}$", run.output, re.MULTILINE)
    assert match, run.output
    return float(match[1])


def assert_bytes_agree_with_prof_gc(run):
    metrics = run.results[0]["secondaryMetrics"]
    (norm,) = (metrics[name] for name in metrics if name.endswith("gc.alloc.rate.norm"))
    ours = per_operation(run, "demo.Receipts.concatenate", "B")
    assert ours == pytest.approx(norm["score"], rel=0.1)


def assert_scored(run):
    assert run.results[0]["primaryMetric"]["score"] > 0, run.output


def test_the_build_leaves_one_jar(jmh):
    assert len(list(jmh.target.rglob("*.jar"))) == 1


def test_two_forks_give_two_recordings_and_the_warm_up_fork_none(phases):
    assert {name for name in phases.files if name.startswith("fork")} == {
        *["fork-1.jfr", "fork-1.json", "fork-2.jfr", "fork-2.json"]
    }
    assert list(phases.folder.parent.iterdir()) == [phases.folder]
    assert len({event["values"]["pid"] for event in jvms_in(phases.folder)}) == 2


def jvms_in(folder):
    return printed(*folder.glob("*.jfr"), "--events", "jdk.JVMInformation")


def test_each_fork_has_its_own_scores_beside_it(phases):
    forks = [json.loads((phases.folder / f"fork-{n}.json").read_text())[0] for n in (1, 2)]
    scores = [row for fork in forks for row in fork["primaryMetric"]["rawData"]]
    assert scores == phases.results[0]["primaryMetric"]["rawData"]
    assert f" in {sum(fork['operations'] for fork in forks)} operations" in phases.output


def test_the_jdk_reads_the_recording_and_finds_no_warm_up(phases):
    events = ["--events", "jdk.ExecutionSample", "--stack-depth", "8"]
    text = jdk_output(25, "jfr", "print", *events, phases.folder / "fork-1.jfr")
    assert "inMeasurement" in text
    assert "inWarmUp" not in text


def test_setup_methods_and_the_harness_are_folded_away(phases):
    recorded = flame(*phases.folder.glob("*.jfr"), "-p", "cpu")
    shown = phases.collapsed("cpu")
    assert recorded.under("demo.Phases.inSetUp") > 0
    assert shown.under("demo.Phases.inSetUp") == 0
    assert shown.under("demo.Phases.inMeasurement") == recorded.under("demo.Phases.inMeasurement")
    assert shown.roots().most_common(1)[0][0] == "demo.Phases.run"
    callers = {frame for stack in shown.stacks for frame in stack[:-1]}
    assert not [frame for frame in callers if "_jmh" in frame or "jmh.runner" in frame]


def test_the_output_names_the_top_method_and_every_file(phases):
    assert re.search(r"CPU: \d+ samples.*\n +[\d.]+%  demo.Receipts.checksum", phases.output)
    for name in ["summary-cpu.txt", "tree-cpu.txt", "flame-cpu-forward.html"]:
        assert str(phases.folder / name) in phases.output
        assert "checksum" in (phases.folder / name).read_text()
    assert "flame-cpu-reverse.html" in phases.files


def test_recordings_hold_no_environment(phases):
    assert "jdk.InitialEnvironmentVariable" not in event_counts(phases.folder / "fork-1.jfr")


def test_the_gaps_between_iterations_are_not_recorded(jmh):
    """With -gc, JMH collects garbage in each gap."""
    run = jmh.run("output=jfr", "print -gc true -wi 0", java=17)
    events = printed(run.folder / "fork-1.jfr", "--events", "jdk.GarbageCollection")
    causes = {event["values"]["cause"] for event in events}
    assert causes
    assert "System.gc()" not in causes
    assert run.files == {"fork-1.jfr", "fork-1.json"}


def test_a_bare_java_8_jre_under_a_path_with_spaces_in_german(on_bare_jre):
    assert not tool(BARE_JRE).with_name("jcmd").exists()
    assert re.search(r"Receipts.print .* avgt +2 +\d+,\d+", on_bare_jre.output)
    assert {"fork-1.jfr", "flame-alloc-forward.html"} <= on_bare_jre.files
    assert_bytes_agree_with_prof_gc(on_bare_jre)
    assert "restores those events" not in on_bare_jre.output


@pytest.mark.parametrize("options", ["", "engine=async;alloc=128k"])
def test_bytes_per_operation_agree_with_prof_gc(jmh, options):
    assert_bytes_agree_with_prof_gc(jmh.run(options, "print -p lines=20 -prof gc -f 2 -r 500ms"))


def test_lock_time_is_printed_per_operation(jmh):
    run = jmh.run("event=lock", "book -t 4", java=11)
    score_nanos = run.results[0]["primaryMetric"]["score"] * 1000
    # Three of the four threads are always waiting, but a wait may be for a core.
    assert 0.1 < per_operation(run, "demo.Receipts.enter", "ns") / score_nanos < 3
    assert "CPU:" not in run.output


@pytest.mark.parametrize(("warm_ups", "version", "java"), [(0, "1.37", 25), (1, "1.25", 8)])
def test_the_filter_samples_workers_and_registered_threads_only(jmh, warm_ups, version, java):
    options = "event=wall;filter=true;output=flamegraph"
    run = jmh.run(options, f"Sleepers -wi {warm_ups} -i 3 -t 2", version=version, java=java)
    assert "flame-wall-forward.html" in run.files, run.output
    workers = {f"demo.Sleepers.nap-jmh-worker-{n}" for n in (1, 2)}
    expected = {"registered", "registered-before-its-start", *workers}
    # Each iteration is a chunk, and the last is furthest from the registration.
    chunks = run.cwd / "chunks"
    chunks.mkdir()
    recording = run.folder / "fork-1.jfr"
    jdk_output(25, "jfr", "disassemble", "--max-chunks", "1", "--output", chunks, recording)
    assert len(list(chunks.iterdir())) == 3
    for chunk in chunks.iterdir():
        assert sampled_threads(chunk) == expected


def sampled_threads(recording):
    rows = data("top", recording, "-p", "wall", "--by", "thread", "-n", "0")["rows"]
    return {row["name"] for row in rows}


def test_without_the_filter_all_threads_but_jmhs_own_are_shown(jmh):
    run = jmh.run("event=wall;threads=true;output=collapsed", "Sleepers -gc true")
    shown = " ".join(run.collapsed("wall").roots())
    assert "unregistered" in shown
    assert "main" not in shown
    # The main thread is recorded while it waits for an iteration, and never in a gap.
    recorded = flame(run.folder / "fork-1.jfr", "-p", "wall")
    assert recorded.under("org.openjdk.jmh.runner.BenchmarkHandler.runIteration") > 0
    assert recorded.under("org.openjdk.jmh.runner.BaseRunner.runSystemGC") == 0


def test_the_main_thread_is_left_out_whatever_its_frames(jmh):
    """A stack walk that fails gives it none of JMH's frames. So does this shallow one."""
    run = jmh.run("event=wall;threads=true;output=collapsed;stackDepth=2", "Sleepers")
    assert "main" in sampled_threads(run.folder / "fork-1.jfr")
    assert "[main]" not in run.collapsed("wall").roots()


def test_async_profiler_leaves_out_the_warm_up(jmh):
    library = tool("libasyncProfiler.so")
    run = jmh.run(f"libPath={library};event=itimer;interval=2000000", "Phases", java=21)
    recorded = flame(run.folder / "fork-1.jfr", "-p", "cpu")
    assert recorded.under("demo.Phases.inMeasurement") > 0
    assert recorded.under("demo.Phases.inWarmUp") == 0


def test_options_shape_the_stacks(jmh):
    options = (
        "output=collapsed,flamegraph;direction=reverse;simple=true;sig=true;ann=true;"
        "include=demo/Receipts.checksum*;exclude=*inWarmUp*;configName=default;interval=5ms;"
        "stackDepth=100"
    )
    run = jmh.run(options, "Phases -f 0")
    assert {"flame-cpu-reverse.html"} == {name for name in run.files if "flame-cpu" in name}
    for stack in run.collapsed("cpu").stacks:
        assert re.fullmatch(r"Receipts\.checksum\(int\)_\[[01ij]\]", stack[-1])
    settings = printed(run.folder / "fork-1.jfr", "--events", "jdk.ActiveSetting")
    assert "5000000 ns" in {event["values"]["value"] for event in settings}


def test_each_parameter_set_gets_a_safe_name_of_its_own(jmh):
    items = ["a/b:c*%p?", "A/B:C*%P?", "x" * 300]
    run = jmh.run("output=jfr;dir=100% of, it", f"sign -wi 0 -i 1 -p item={','.join(items)}")
    folders = list((run.cwd / "100% of, it").iterdir())
    assert len({folder.name.lower() for folder in folders}) == 3
    assert all(re.fullmatch(r"[\w.-]{,120}", folder.name, re.ASCII) for folder in folders)
    saved = [json.loads((folder / "fork-1.json").read_text())[0] for folder in folders]
    assert sorted(result["params"]["item"] for result in saved) == sorted(items)


def test_a_second_run_moves_the_first_aside(jmh):
    first = jmh.run("output=jfr", "sign -wi 0 -i 1 -f 2")
    before = {file.name: file.read_bytes() for file in first.folder.iterdir()}
    second = jmh.run("output=jfr", "sign -wi 0 -i 1 -bm avgt", cwd=first.cwd)
    earlier = second.folder.parent / ".earlier-1" / second.folder.name
    assert str(earlier) in second.output
    assert {file.name: file.read_bytes() for file in earlier.iterdir()} == before
    assert second.files == {"fork-1.jfr", "fork-1.json"}
    assert len(printed(second.folder.parent, "--events", "jdk.JVMInformation")) == 1


def test_compare_judges_two_folders_and_says_where_the_bytes_went(jmh):
    # Concatenation is quadratic, so with this many lines no busy machine hides the change.
    arguments = "print -p lines=3000 -f 3 -wi 0 -i 1 -r 500ms"
    before = jmh.run("output=jfr", arguments)
    after = jmh.run("output=jfr", f"{arguments} -jvmArgsAppend -Dfixed=true")
    comparison = data("compare", "--before", before.folder.parent, "--after", after.folder.parent)
    assert comparison["verdict"] == "better"
    assert comparison["runs"] == {"before": 3, "after": 3}
    moves = {(move["profile"], move["name"]): move for move in comparison["moves"]}
    copied = moves["alloc", "demo.Receipts.concatenate"]
    # Line n makes a text of 10n bytes.
    assert copied["before"] == pytest.approx(10 * 3000 * 3001 / 2, rel=0.15)
    assert (copied["after"], copied["per"]) == (0, "operation")


def test_compare_leaves_out_setup_methods(jmh, phases):
    page = phases.cwd / "difference.html"
    other = jmh.run("output=jfr", "Phases -wi 0")
    jheft("compare", "--before", phases.folder, "--after", other.folder, "-p", "cpu", "-o", page)
    assert "inMeasurement" in page.read_text()
    assert "inSetUp" not in page.read_text()


def test_without_jheft_the_recordings_are_kept(jmh):
    run = jmh.run("", "sign -bm sample", has_jheft=False)
    assert "jheft was not found, so the recordings were kept" in run.output
    assert run.files == {"fork-1.jfr", "fork-1.json"}
    assert_scored(run)


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ("configName=nonesuch", "cannot record this fork"),
        ("event=nonesuch", "cannot record this fork"),
        ("dir=jmh-result.json/below", "is incomplete"),
        ("jheft=/bin/false", "ended with status 1"),
    ],
)
def test_a_failure_keeps_the_scores(jmh, options, complaint):
    run = jmh.run(options, "sign -wi 0 -i 1 -r 100ms")
    assert complaint in run.output
    assert_scored(run)


def test_a_jvm_without_a_flight_recorder_keeps_the_scores(jmh, tmp_path):
    modules = ["--add-modules", "java.management,jdk.unsupported"]
    jdk_output(17, "jlink", *modules, "--output", tmp_path / "jvm")
    run = jmh.run("", "sign -wi 0 -i 1 -r 100ms", java=tmp_path / "jvm/bin/java")
    assert "cannot record this fork" in run.output
    assert_scored(run)


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ("help", "stackDepth=FRAMES"),
        ("evnt=cpu", r"(?s)Unknown option evnt\..*event=NAME.*libPath=FILE"),
        ("output=svg", "Cannot use output=svg"),
        ("engine=jfr;event=wall", "event=wall needs engine=async"),
    ],
)
def test_bad_options_stop_the_run_before_it_starts(jmh, options, complaint):
    output = jmh.run(options, "sign").output
    assert re.search(complaint, output)
    assert "Iteration" not in output
